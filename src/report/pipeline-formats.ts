// The reports of `check` and `probe`, by their names in `--reporter`.
import type { Format } from './destinations.js';
import type { PipelineReport } from './pipeline-report.js';

/** The parts are made only if a format asks for them. */
export interface Reportable {
  json(): unknown;
  report(): PipelineReport;
}

type Renderer = () => Promise<{ renderPipelines(report: PipelineReport): string | Promise<string> }>;

const through =
  (load: Renderer): Format<Reportable>['load'] =>
  async () => {
    const { renderPipelines } = await load();
    return { render: ({ report }) => renderPipelines(report()) };
  };

export const PIPELINE_FORMATS: ReadonlyMap<string, Format<Reportable>> = new Map<string, Format<Reportable>>([
  ['json', { load: async () => ({ render: ({ json }) => `${JSON.stringify(json(), null, 2)}\n` }) }],
  ['junit', { load: through(() => import('./junit.js')), file: 'junit.xml' }],
  ['github', { load: through(() => import('./github.js')), mixes: true }],
  ['html', { load: through(() => import('./html.js')), file: 'report.html' }],
]);
