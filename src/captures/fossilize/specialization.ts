// A `VkSpecializationInfo` is bytes. The module says what type each constant has.
import { UserError } from '../../base/errors.js';
import { decodeValues, scalarLayout } from '../../compare/fields.js';
import type { ShaderModule } from '../../interface/module.js';
import { SCALAR_BITS } from '../../interface/types.js';
import type { Constants } from '../../prepare/script.js';
import type { StageInfo } from './payloads.js';

/** By id. An entry that the module does not declare has no effect. */
export function constantsOf({ specializationInfo }: StageInfo, { constants, file }: ShaderModule): Constants {
  const { data = '', mapEntries = [] } = specializationInfo ?? {};
  const bytes = Buffer.from(data, 'base64');
  const scalars = new Map(constants.map(({ id, scalar }) => [id, scalar]));
  const values = mapEntries.flatMap(({ constantID, offset, size }) => {
    const declared = scalars.get(constantID);
    if (!declared || declared === 'bf16') return [];
    // A bool is given as a VkBool32.
    const scalar = declared === 'bool' ? 'u32' : declared;
    const wanted = SCALAR_BITS[scalar] / 8;
    if (size !== wanted || offset + size > bytes.length) {
      const given = `${size} bytes at offset ${offset} of ${bytes.length}`;
      throw new UserError(`${file}: the constant ${constantID} takes ${wanted} bytes, and is given ${given}`);
    }
    return [[constantID, Number(decodeValues(scalarLayout(scalar), bytes.subarray(offset, offset + size))[0])]];
  });
  return Object.fromEntries(values);
}
