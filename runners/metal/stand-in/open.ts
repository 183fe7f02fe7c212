// Loads the stand-in in place of Apple's libraries, and serves as its MSL compiler.

import koffi from 'koffi';
import { Rejected, type RunnerOptions, Unsupported } from '../../../src/job/runner.js';
import type { MetalLibrary } from '../library.js';
import { Compiler } from './compiler.js';
import { Toolchain } from './toolchain.js';

const TEXT = 'const char *';
const COMPILE = koffi.pointer(koffi.proto('bool', [TEXT, TEXT, TEXT]));
const LINK = koffi.pointer(koffi.proto('bool', [TEXT, TEXT, TEXT, TEXT]));

export async function openStandIn({ cacheDirectory, cache }: RunnerOptions): Promise<MetalLibrary> {
  if (process.platform !== 'linux') throw new Unsupported('Metal needs macOS, and its stand-in needs Linux');
  const toolchain = new Toolchain(cacheDirectory);
  await toolchain.prepare();
  const compiler = new Compiler(toolchain, cache);
  const library = koffi.load(toolchain.library);
  const reply = library.func('void standIn_reply(const char *)');
  const beginAudit = library.func('void standIn_beginAudit()');
  const endAudit = library.func('const char *standIn_endAudit()');

  // Nothing may be thrown through the library. What is no refusal, such as a skip, waits here for the job's end.
  const escaped: unknown[] = [];
  function answer(work: () => string | undefined): boolean {
    try {
      reply(work() ?? '');
      return true;
    } catch (error) {
      if (!(error instanceof Rejected)) escaped.push(error);
      reply(error instanceof Rejected ? error.message : 'the stand-in cannot compile this');
      return false;
    }
  }
  const compile = (text: string, name: string | null, constants: string): boolean =>
    answer(() => compiler.compile(text, name, constants));
  const link = (vertexText: string, vertex: string, fragmentText: string, fragment: string): boolean =>
    answer(() => void compiler.link([vertexText, vertex], [fragmentText, fragment]));
  library.func('standIn_setHost', 'void', [COMPILE, LINK])(
    koffi.register(compile, COMPILE),
    koffi.register(link, LINK),
  );

  return {
    objc: library,
    metal: library,
    kind: 'stand-in',
    driver: 'interstage',
    languageVersion: 'Version3_1',
    // Its checks are what keep a bad job from corrupting the process, so they are never off.
    validates: () => true,
    audit(calls) {
      beginAudit();
      try {
        calls();
      } catch (error) {
        escaped.push(error);
      }
      const report: string = endAudit();
      compiler.forget();
      const errors = escaped.splice(0);
      if (errors.length > 0) throw errors.find((error) => !(error instanceof Unsupported)) ?? errors[0];
      return report.split('\n').filter(Boolean);
    },
  };
}
