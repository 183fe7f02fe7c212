import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { decodeText } from '../../base/files.js';

/** The version of the Debian package that a program came in. Debian's `spirv-cross` and `tint` state none. */
export function packagedVersion(program: string, name: string): string | undefined {
  const changelog = join(realpathSync(program), '../../share/doc', name, 'changelog.Debian.gz');
  if (!existsSync(changelog)) return undefined;
  // SPIRV-Cross's `2021.01.15+1.4.304.1-2` begins with its last dated release, which is there only to keep the order.
  return /\((?:\d{4}\.\d\d\.\d\d\+)?(.+?)\)/.exec(decodeText(gunzipSync(readFileSync(changelog))))?.[1];
}
