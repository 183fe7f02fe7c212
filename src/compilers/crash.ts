// Tells a compiler that crashed from one that refused a shader. Not every crash ends in a signal: a runtime may catch
// it, and a wrapper script turns it into an exit code.

const RUST_PANIC = 101;
/** A shell's codes for a program that it cannot run or find, and then 128 plus the signal that ended one. */
const [FIRST_SHELL_CODE, LAST_SHELL_CODE] = [126, 128 + 64];
const WINDOWS_ABORT = 3;

/**
 * On Windows a crash is an NTSTATUS such as 0xC0000005. Codes have 32 bits there, so the -1 with which `slangc` refuses
 * a shader is large too.
 */
export function isCrashCode(code: number, platform: NodeJS.Platform = process.platform): boolean {
  if (code === RUST_PANIC || (code >= FIRST_SHELL_CODE && code <= LAST_SHELL_CODE)) return true;
  return platform === 'win32' && (code === WINDOWS_ABORT || (code >>> 0 > 255 && (code | 0) !== -1));
}

/** Each starts a line, so that a shader's own words in a diagnostic do not match. */
const CRASH_REPORTS = [
  /thread '.*'(?: \(\d+\))? (?:panicked at|has overflowed its stack)/, // Rust
  /goroutine \d+ \[/, // Go
  /Traceback \(most recent call last\):/, // Python
  /Node\.js v\d+\.\d+\.\d+\r?$/, // Node's last line after an uncaught exception
  /Exception in thread "|Unhandled exception\. /, // Java, .NET
  /terminate called |libc\+\+abi: terminating/, // C++
  /(?:[^\s:]+: )?\S+:\d+: (?:.*: )?Assertion [`'].*' failed\.|Assertion failed: /, // C's assert
  /(?:\S+: (?:line \d+: +\d+ +)?)?(?:Segmentation fault|Aborted|Bus error|Illegal instruction|Abort trap)(?:: \d+)?(?: *\(core dumped\)|\r?$| {2})/, // a shell
  /==\d+== ?ERROR: \w+Sanitizer/,
  /LLVM ERROR: |Stack dump:/,
  /(?:\S+:? )?(?:error: )?internal compiler error\b/, // Tint, GCC, DXC
];
const CRASH_REPORT = new RegExp(`^(?:${CRASH_REPORTS.map(({ source }) => source).join('|')})`, 'im');
const LONGEST_LINE = 1000;

/** Whether a compiler's output tells of its own crash, whatever its exit code. */
export function reportsCrash(output: string): boolean {
  return output.split('\n').some((line) => CRASH_REPORT.test(line.slice(0, LONGEST_LINE)));
}
