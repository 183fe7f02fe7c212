// Text for a terminal or a log.
import type { Device } from '../job/runner.js';

export type Output = Pick<NodeJS.WriteStream, 'write'> & Partial<Pick<NodeJS.WriteStream, 'isTTY' | 'columns'>>;

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;
export type Tint = keyof typeof CODES;
export type Paint = (tint: Tint, text: string) => string;

export function isLive(output: Output): boolean {
  return output.isTTY === true && process.env.TERM !== 'dumb';
}

export function painterFor(output: Output): Paint {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const coloured = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isLive(output));
  return (tint, text) => (coloured ? `\x1b[${CODES[tint]}m${text}\x1b[0m` : text);
}

/** Users' and drivers' text can neither steer the terminal nor pass for a CI system's commands. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '\ufffd')
    .replace(/^([^\S\n]*):(?=:)/gm, '$1: ')
    .replace(/##(?=\[|vso\[)/g, '# #');
}

export function indent(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

export const KINDS: Readonly<Record<Device['kind'], string>> = {
  hardware: 'hardware',
  software: 'software driver',
  'stand-in': 'stand-in',
};

export function describeDevice({ name, kind, driver }: Device): string {
  return `${name} [${KINDS[kind]}; ${driver}]`;
}

export function showDuration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}
