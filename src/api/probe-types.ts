import type { Backend } from '../job/runner.js';
import type { ProbeJson } from '../probe/json.js';
import type { PipelineResult, Remarks } from './captures.js';
import type { SessionOptions } from './run.js';
import type { ShaderOptions } from './shaders.js';

/** Each is the flag of `interstage probe` that has its name. */
export interface ProbeOptions
  extends ShaderOptions,
    Pick<SessionOptions, 'device' | 'requireHardware' | 'validation' | 'timeout'> {
  /** Each must have a device. Default: those that do, and Metal alone for MSL. */
  readonly backends?: readonly Backend[];
  /** A built-in compiler, or one from interstage.config.yaml. Its output is probed beside the shaders. */
  readonly compiler?: string;
}

/** What `probe --json` prints. `pipelines` and `gaps` are absent where the inputs are shader files alone. */
export interface ProbeReport extends ProbeJson, Partial<Pick<Remarks, 'gaps'>> {
  readonly pipelines?: readonly (PipelineResult<ProbeJson['verdict']> & Pick<ProbeJson, 'blame'>)[];
}
