// Findings on a terminal and for a CI system, whichever command found them.
import { basename, dirname } from 'node:path';
import type { FindingRecord } from '../sweep/finding/record.js';
import { FINDING_TITLES } from '../sweep/symptom.js';
import { count, type PipelineReport } from './pipeline-report.js';
import { indent, type Paint, printable } from './style.js';

/** `note` says how widely it was seen. */
export function renderFinding(
  { summary, scene, known }: FindingRecord,
  index: number,
  note: string,
  paint: Paint,
): string {
  const number = paint(known ? 'yellow' : 'red', `${index + 1}.${known ? ' (known)' : ''}`);
  return `${number} ${printable(summary)}\n${indent(paint('dim', printable(`${scene} (${note})`)), 3)}`;
}

/** `3 findings`, or with a baseline `3 findings, 1 new`. */
export function tallyFindings(findings: readonly FindingRecord[]): string {
  const isCompared = findings.some(({ known }) => known !== undefined);
  const fresh = findings.filter(({ known }) => !known).length;
  return `${count(findings.length, 'finding')}${isCompared ? `, ${fresh} new` : ''}`;
}

/** A test for each, and an annotation for each new one. */
export function findingsReport(findings: readonly FindingRecord[]): Pick<PipelineReport, 'pipelines' | 'annotations'> {
  return {
    pipelines: findings.map(({ summary, scene, kind, backend, compiler, known }) => ({
      ...{ name: `${backend}: ${compiler}: ${summary}`, message: `${summary}\n${scene}`, duration: 0 },
      ...{ status: 'fail', fault: !known, expected: known ? 'fail' : undefined },
      details: {
        name: basename(dirname(scene)),
        summary,
        message: scene,
        causes: [`${backend}: ${FINDING_TITLES[kind]}`],
        findings: [scene],
      },
    })),
    annotations: findings
      .filter(({ known }) => !known)
      .map(({ summary, scene, backend, compiler }) => ({
        ...{ level: 'error', title: `${compiler} [${backend}]` },
        ...{ message: `${summary}\n${scene}`, file: scene, count: 1 },
      })),
  };
}
