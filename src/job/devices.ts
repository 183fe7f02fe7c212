// Which of a backend's devices a runner opens.
import { Unsupported } from '../base/errors.js';

export interface Device {
  readonly name: string;
  readonly kind: 'hardware' | 'software' | 'stand-in';
  readonly driver: string;
}

/** The second of two equal devices is `NAME #2`, so that it can be named. */
function numbered(devices: readonly Device[]): Device[] {
  return devices.map((device, index) => {
    const equals = devices
      .slice(0, index)
      .filter(({ name, driver }) => name === device.name && driver === device.driver);
    return equals.length > 0 ? { ...device, name: `${device.name} #${equals.length + 1}` } : device;
  });
}

function matchesExpression(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern, 'i').test(text);
  } catch {
    // Then it was meant as plain text.
    return false;
  }
}

/** Names hold brackets, so `pattern` is tried as a whole name and as plain text before it is a regular expression. */
function matching(devices: readonly Device[], pattern: string): Device[] {
  const wanted = pattern.toLowerCase();
  const tests: ((name: string, driver: string) => boolean)[] = [
    (name, driver) => wanted === name || (wanted.startsWith(`${name} [`) && wanted.endsWith(`${driver}]`)),
    (name, driver) => `${name} ${driver}`.includes(wanted),
    (name, driver) => matchesExpression(pattern, `${name} ${driver}`),
  ];
  const found = tests.map((test) =>
    devices.filter(({ name, driver }) => test(name.toLowerCase(), driver.toLowerCase())),
  );
  return found.find((each) => each.length > 0) ?? [];
}

/**
 * Hardware first, then in the order given. `candidates` are all the devices, the chosen one included. Throws if there
 * is none, or none that matches.
 */
export function chooseDevice<T extends { readonly device: Device }>(
  found: readonly T[],
  pattern = '',
): T & { readonly candidates: readonly Device[] } {
  const candidates = numbered(found.map(({ device }) => device));
  const matches = matching(candidates, pattern);
  const device = matches.find(({ kind }) => kind === 'hardware') ?? matches[0];
  const chosen = device && found[candidates.indexOf(device)];
  if (device && chosen) return { ...chosen, device, candidates };
  const names = candidates.map(({ name }) => name).join('; ');
  throw new Unsupported(names ? `no device matches "${pattern}"; there are: ${names}` : 'no device was found');
}
