// What the HTML page shows of a probed pipeline.
import { groupBy } from '../base/collections.js';
import { isError } from '../interface/diagnostic.js';
import type { ProbeJson, Wire } from '../probe/json.js';
import type { Details, WiringPicture } from './pipeline-report.js';
import { byBoundary, describeArrival, describeFault, headOf } from './wiring.js';

/** One pipeline's part of the JSON. */
export type Probed = Pick<ProbeJson, 'verdict' | 'wires' | 'backends' | 'disagreements' | 'blame' | 'diagnostics'>;

const CAUSES: Readonly<Record<NonNullable<Wire['fault']> | Probed['disagreements'][number]['about'], string>> = {
  dead: 'nothing reaches an input',
  crossed: 'an input is fed by the wrong output',
  misinterpolated: 'an input is not interpolated as declared',
  source: 'backends feed an input from different outputs',
  interpolation: 'backends interpolate an input differently',
};

/** Backends that wire a stage alike share a picture. */
function picturesOf({ wires: all, disagreements }: Probed): WiringPicture[] {
  return byBoundary(all).flatMap(({ title, items }) => {
    const runs = Array.from(groupBy(items, headOf), ([head, own]) => {
      const wires = own.map((wire) => {
        const { stage, input, from, namesake } = wire;
        const disputed = disagreements.some((each) => each.stage === stage && each.input === input);
        const [fault = disputed ? 'BACKENDS DISAGREE' : ''] = describeFault(wire);
        return { input, from, namesake, note: describeArrival(wire), fault };
      });
      return { head, wires };
    });
    return Array.from(groupBy(runs, ({ wires }) => JSON.stringify(wires)).values(), (alike) => ({
      title: `${title} on ${alike.map(({ head }) => head).join('; ')}`,
      wires: alike[0]?.wires ?? [],
    }));
  });
}

/** `remarks` are sentences that come first. */
export function probeDetails(probed: Probed, reason: string | null, remarks: readonly string[]): Details {
  const { verdict, wires, backends, disagreements, blame, diagnostics } = probed;
  const stops = backends.filter(({ message }) => message !== null);
  const causes = [
    ...(blame ? [`the fault of ${blame.translator}`] : []),
    ...wires.flatMap(({ fault }) => (fault ? CAUSES[fault] : [])),
    ...disagreements.map(({ about }) => CAUSES[about]),
    ...stops.flatMap((run) => (run.status === 'skipped' ? [] : `${run.status} on ${headOf(run)}`)),
    ...(reason ? [reason] : []),
  ];
  const said = stops.map(
    (run) => `${headOf(run)}: ${run.status}${run.caveat ? `, and measured ${run.caveat}` : ''}: ${run.message}`,
  );
  return {
    verdict,
    causes,
    message: [...remarks, reason, blame?.message, ...said].filter(Boolean).join('\n'),
    // Where the wires are sound, a warning has been answered.
    diagnostics: diagnostics.filter((each) => verdict === 'faulty' || isError(each)),
    wiring: picturesOf(probed),
  };
}
