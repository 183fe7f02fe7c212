import { release } from 'node:os';
import type { Command } from 'commander';
import { BACKEND_TRAITS } from '../backends/backends.js';
import { messageOf } from '../base/errors.js';
import { describeTools, type ToolDescription } from '../compilers/describe.js';
import { cacheDirectory } from '../compilers/environment.js';
import { partsFor } from '../compilers/setup/ensure.js';
import { remedyFor } from '../compilers/setup/remedy.js';
import { type Checkup, checkUp } from '../harness/checkup.js';
import { BACKENDS } from '../job/runner.js';
import { describeDevice, indent, type Paint, painterFor, printable } from '../report/style.js';
import { describeConfigured } from '../scene/configuration.js';
import { EXIT } from './exit.js';
import { addDeviceOptions, type BackendFlags } from './options.js';

interface DoctorFlags extends Pick<BackendFlags, 'backend' | 'device' | 'requireHardware'> {
  readonly json?: boolean;
}

const LABEL_WIDTH = 12;

/** The Metal runner's own reason says what to install. */
function remedyOf(
  { backend, unavailable, broken, remedy, report }: Checkup,
  { device }: DoctorFlags,
): string | undefined {
  if (remedy || !BACKEND_TRAITS[backend].software) return remedy;
  if (unavailable === undefined) return report?.validation ? undefined : remedyFor(['layers']);
  if (broken) return 'update the driver, or pick another device with --device';
  if (device !== undefined) return 'give --device a pattern that matches, or leave it out';
  const usesVulkan = partsFor([backend]).includes('driver');
  return usesVulkan ? remedyFor(['driver', 'loader']) : "install your GPU maker's current driver";
}

function isSound({ report, checks }: Checkup): boolean {
  return report?.validation === true && checks.every(({ status }) => status === 'pass');
}

function row(label: string, text: string): string {
  return `  ${label.padEnd(LABEL_WIDTH)}${indent(text.trim(), LABEL_WIDTH + 2).trimStart()}`;
}

function backendLines(checkup: Checkup, paint: Paint): string[] {
  const { backend, report, unavailable, checks, lastCall, remedy } = checkup;
  const lines = [paint('bold', backend)];
  if (report) {
    const [chosen = '', ...all] = [report.device, ...report.candidates].map((each) => printable(describeDevice(each)));
    lines.push(row('device', chosen), ...all.filter((each) => each !== chosen).map((each) => row('also found', each)));
    lines.push(row('validation', report.validation ? paint('green', 'on') : paint('red', 'off: it did not load')));
  } else lines.push(row('device', `${paint('red', 'none')}: ${printable(unavailable ?? '')}`));
  for (const { task, status, message } of checks) {
    lines.push(
      row(task, status === 'pass' ? paint('green', status) : `${paint('red', status)}: ${printable(message)}`),
    );
  }
  if (report?.caveat) lines.push(row('note', report.caveat));
  if (lastCall) lines.push(row('last call', printable(lastCall)));
  if (remedy) lines.push(row('remedy', remedy));
  return lines;
}

function toolLines(title: string, tools: readonly ToolDescription[], paint: Paint): string[] {
  const width = Math.max(...tools.map(({ name }) => name.length)) + 2;
  const lines = tools.map(({ name, purpose, optional, path, version, remedy }) => {
    const found = path && printable([version, path].filter(Boolean).join('  '));
    const lack = `${paint(optional ? 'yellow' : 'red', 'missing')}, needed ${optional ? 'only ' : ''}for ${purpose}`;
    return `  ${name.padEnd(width)}${found ?? `${lack}: ${printable(remedy ?? '')}`}`;
  });
  return [paint('bold', title), ...lines];
}

/** A configuration file with a mistake must not keep the rest from being shown. */
async function configuredCompilers(): Promise<ToolDescription[]> {
  try {
    return await describeConfigured();
  } catch (error) {
    console.error(`warning: ${printable(messageOf(error))}`);
    return [];
  }
}

async function doctor(flags: DoctorFlags, command: Command): Promise<void> {
  const { backend: asked, device, requireHardware, json } = flags;
  // Windows has neither Metal nor the stand-in, and that is no fault of the machine.
  const usual = BACKENDS.filter((each) => BACKEND_TRAITS[each].platforms?.includes(process.platform) ?? true);
  const [tools, compilers, ...checkups] = await Promise.all([
    describeTools(),
    configuredCompilers(),
    ...[...new Set(asked ?? usual)].map((backend) => checkUp(backend, { device })),
  ]);
  const backends = checkups.map((checkup) => ({ ...checkup, remedy: remedyOf(checkup, flags) }));
  const machine = {
    interstage: command.parent?.version(),
    node: process.version,
    system: `${process.platform} ${release()} ${process.arch}`,
    cache: cacheDirectory(),
  };
  if (json) console.log(JSON.stringify({ ...machine, backends, tools, compilers }, null, 2));
  else {
    const paint = painterFor(process.stdout);
    const sections = [
      [`interstage ${machine.interstage}, Node ${machine.node}, ${machine.system}`, `cache: ${machine.cache}`],
      ...backends.map((each) => backendLines(each, paint)),
      toolLines('tools', tools, paint),
      ...(compilers.length > 0 ? [toolLines('configured compilers', compilers, paint)] : []),
    ];
    console.log(sections.map((lines) => lines.join('\n')).join('\n\n'));
  }
  const kinds = checkups.map(({ report }) => report?.device.kind);
  const isAbsent = asked ? kinds.includes(undefined) : kinds.every((kind) => kind === undefined);
  const lacksDevice = isAbsent || checkups.some(({ broken }) => broken);
  const lacksHardware = requireHardware && kinds.some((kind) => kind === 'software' || (asked && kind === 'stand-in'));
  const sound = checkups.every(isSound) && (asked || tools.every(({ path, optional }) => path || optional));
  if (lacksHardware) console.error('error: hardware is required, and not every backend has it');
  process.exitCode = lacksDevice || lacksHardware ? EXIT.unable : sound ? EXIT.ok : EXIT.fault;
}

export function define(command: Command): void {
  addDeviceOptions(command).option('--json', 'write the findings as JSON').action(doctor);
}
