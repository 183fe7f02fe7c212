// What a probe measured, as a picture: outputs on the left, inputs on the right, and a line for each wire.
import type { WiringPicture } from '../pipeline-report.js';
import { h, svg } from './dom.js';

export function showWiring({ title, wires }: WiringPicture): HTMLElement {
  // An output stands level with the input that bears its name, so that only a crossed wire crosses.
  const level = wires.map(({ namesake, from }) => namesake ?? from);
  const outputs = level.map((name, at) => (level.indexOf(name) === at ? name : null));
  outputs.push(...new Set(wires.map(({ from }) => from).filter((from) => from !== null && !outputs.includes(from))));
  const paths = wires.map(({ from, fault }, at) => {
    const [start, end] = [outputs.indexOf(from) + 0.5, at + 0.5];
    const d = from === null ? `M60 ${end}H100` : `M0 ${start}C50 ${start} 50 ${end} 100 ${end}`;
    return svg('path', { d, class: from === null ? 'dead' : fault ? 'wrong' : 'right' });
  });
  const lines = svg('svg', { viewBox: `0 0 100 ${outputs.length}`, preserveAspectRatio: 'none' }, ...paths);
  const grid = h('div', { class: 'wires' }, lines);
  grid.style.setProperty('--rows', String(outputs.length));
  for (const [at, output] of outputs.entries()) {
    const wire = wires[at];
    const note = wire?.note && h('span', { class: 'faint' }, ` ${wire.note}`);
    const fault = wire?.fault && h('small', { class: 'bad' }, wire.fault);
    const title = wire && `${wire.input} gets ${wire.from ?? 'nothing'}`;
    grid.append(h('div', { class: 'output' }, output), h('div', { class: 'input', title }, wire?.input, note, fault));
  }
  return h('figure', { class: 'wiring' }, h('figcaption', {}, title), grid);
}
