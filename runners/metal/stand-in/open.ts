// Loads the stand-in into this process, in place of Apple's libraries.
import koffi from 'koffi';
import { Unsupported } from '../../../src/job/runner.js';
import type { MetalLibrary } from '../library.js';
import type { Host, Question } from './host.js';

const TEXT = 'const char *';
const COMPILE = koffi.pointer(koffi.proto('bool', [TEXT, TEXT, TEXT]));
const LINK = koffi.pointer(koffi.proto('bool', [TEXT, TEXT, TEXT, TEXT]));

export interface StandIn extends MetalLibrary {
  /** Has the kernel confine this process for good. Returns null, or why that cannot be done. */
  confine(): string | null;
}

export function openStandIn(path: string, host: Host): StandIn {
  const library = koffi.load(path);
  const reply = library.func('void standIn_reply(const void *, size_t)');
  const beginAudit = library.func('void standIn_beginAudit()');
  const endAudit = library.func('const char *standIn_endAudit()');

  // Nothing may be thrown through the library. What is no refusal, such as a skip, waits here for the job's end.
  const escaped: unknown[] = [];
  function ask(question: Question): boolean {
    const settle = (accepted: boolean, bytes: Uint8Array = new Uint8Array()): boolean => {
      reply(bytes, bytes.length);
      return accepted;
    };
    try {
      const answer = host(question);
      if (answer.kind === 'accepted') return settle(true, answer.module);
      if (answer.kind === 'rejected') return settle(false, Buffer.from(answer.reason));
      escaped.push(new Unsupported(answer.reason));
    } catch (error) {
      escaped.push(error);
    }
    return settle(false, Buffer.from('the stand-in cannot compile this'));
  }
  const compile = (text: string, name: string | null, constants: string): boolean =>
    ask({ kind: 'compile', text, name, constants });
  const link = (vertexText: string, vertex: string, fragmentText: string, fragment: string): boolean =>
    ask({
      kind: 'link',
      functions: [
        [vertexText, vertex],
        [fragmentText, fragment],
      ],
    });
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
    confine: library.func('const char *standIn_confine()'),
    audit(calls) {
      beginAudit();
      try {
        calls();
      } catch (error) {
        escaped.push(error);
      }
      const report: string = endAudit();
      const errors = escaped.splice(0);
      if (errors.length > 0) throw errors.find((error) => !(error instanceof Unsupported)) ?? errors[0];
      return report.split('\n').filter(Boolean);
    },
  };
}
