// Ends runners, with whatever they started, and compilers, however this process itself ends.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { packagePath } from './files.js';

/** On POSIX a runner leads a process group of its own, which also keeps the terminal's Ctrl-C from it. */
export const OWN_GROUP = process.platform !== 'win32';

/** As `process.kill` takes them: a negative id is a process group. */
const living = new Set<number>();
const SLOW_JOB = 500;
let guard: Socket | undefined;

export function killTree(pid: number): void {
  try {
    if (OWN_GROUP) process.kill(-pid, 'SIGKILL');
    else {
      // By its full path, since Windows would look in the working directory first.
      const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
      const { status } = spawnSync(taskkill, ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
      // It needs WMI, which some machines lack, and a hung runner must end all the same.
      if (status !== 0) process.kill(pid, 'SIGKILL');
    }
  } catch {
    // It has ended already.
  }
}

function tellGuard(): void {
  guard?.write(`${JSON.stringify([...living])}\n`);
}

/**
 * An idle child leaves when this process is killed outright, but one that is busy or hung cannot. So once a job is
 * slow, a guard process waits to end them. On Windows the system ends a Node process's children with it.
 */
function postGuard(): void {
  if (guard || !OWN_GROUP) return;
  const child = spawn(process.execPath, [packagePath('dist', 'src', 'base', 'guard.js')], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    env: {},
  });
  child.on('error', () => {}).unref();
  guard = (child.stdin as Socket).on('error', () => {}).unref();
  tellGuard();
  process.on('exit', () => child.kill('SIGKILL'));
}

/** Call it as a child takes a job. Returns what to call when the job has ended. */
export function guardIfSlow(): () => void {
  const timer = setTimeout(postGuard, SLOW_JOB).unref();
  return () => clearTimeout(timer);
}

function track(child: ChildProcess, id: number): void {
  living.add(id);
  tellGuard();
  child.once('exit', () => {
    living.delete(id);
    tellGuard();
  });
}

/** For a runner, which was started as `detached: OWN_GROUP`. */
export function adopt(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined) return;
  if (OWN_GROUP) child.once('exit', () => killTree(pid));
  track(child, -pid);
}

/** For a child in our own process group. */
export function adoptAlone(child: ChildProcess): void {
  if (child.pid !== undefined) track(child, child.pid);
}

export function end(id: number): void {
  try {
    if (id < 0) killTree(-id);
    else process.kill(id, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

process.on('exit', () => living.forEach(end));
