// What to tell a user whose machine lacks a part.
import { isExtra, OFFERS, type Part } from './parts.js';

function remedyForExtras(extras: readonly Part[], platform: NodeJS.Platform): string {
  const programs = extras.flatMap((part) => OFFERS[part].programs ?? []).map((name) => `\`${name}\``);
  const own = `put your own ${programs.join(' and ')} on PATH`;
  const flags = extras.map((part) => `--with ${part}`).join(' ');
  return platform === 'linux' ? `run \`interstage setup ${flags}\`, which needs Debian's apt sources, or ${own}` : own;
}

function remedyForUsual(parts: readonly Part[], platform: NodeJS.Platform): string {
  const names = (source: 'debian' | 'homebrew'): string => parts.map((part) => OFFERS[part][source]).join(' ');
  const withConda = 'install micromamba and run `interstage setup`';
  if (platform === 'darwin') {
    return `run \`brew install ${names('homebrew')}\`, or install LunarG's Vulkan SDK, or ${withConda}`;
  }
  if (platform !== 'win32') {
    // Given a driver that does not work, plain set-up would see nothing missing.
    const command = parts.includes('driver') ? 'interstage setup --software' : 'interstage setup';
    return `run \`${command}\`, which needs micromamba or apt-get, or install your system's packages (on Debian: ${names('debian')})`;
  }
  const isDriver = (part: Part): boolean => part === 'driver' || part === 'loader';
  const steps = [
    parts.some(isDriver) && "install your GPU maker's current driver, which brings the Vulkan loader",
    !parts.every(isDriver) && `run \`winget install KhronosGroup.VulkanSDK\` and open a new terminal, or ${withConda}`,
  ];
  return steps.filter(Boolean).join('; then ');
}

/** What to do about missing parts, as one sentence with no full stop. */
export function remedyFor(parts: readonly Part[], platform: NodeJS.Platform = process.platform): string {
  const [extras, usual] = [parts.filter(isExtra), parts.filter((part) => !isExtra(part))];
  const steps = [
    usual.length > 0 && remedyForUsual(usual, platform),
    extras.length > 0 && remedyForExtras(extras, platform),
  ];
  return steps.filter(Boolean).join('; then ');
}

export function describeLack(parts: readonly Part[]): string {
  const titles = parts.map((part) => OFFERS[part].title).join(', ');
  return `missing: ${titles}. To get ${parts.length > 1 ? 'them' : 'it'}, ${remedyFor(parts)}.`;
}
