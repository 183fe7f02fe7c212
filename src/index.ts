// The package's exports. None of them loads a GPU module until a scene is run.
export { type CheckOptions, type CheckResult, check } from './api/check.js';
export type { SceneDefinition, SceneStep } from './api/definition.generated.js';
export { diff } from './api/diff.js';
export type { DiffOptions, DiffResult } from './api/diff-types.js';
export type { EmitLanguage } from './api/emit.js';
export { type LegalizeOptions, type LegalizeResult, legalize } from './api/legalize.js';
export type { LegalizedFile } from './api/outputs.js';
export { probe } from './api/probe.js';
export type { ProbeOptions, ProbeReport } from './api/probe-types.js';
export { reflect } from './api/reflect.js';
export {
  openSession,
  type RunOptions,
  type RunResult,
  runScenes,
  type Session,
  type SessionOptions,
  writeReport,
} from './api/run.js';
export { type DefinedScene, defineScene, type SceneInput } from './api/scenes.js';
export type { ShaderFile, ShaderInput, ShaderOptions } from './api/shaders.js';
export type { Result, Run, Status } from './harness/result.js';
export type { Diagnostic, DiagnosticCode } from './interface/diagnostic.js';
export type { Stage, TargetName } from './interface/module.js';
export type { Backend, Device } from './job/runner.js';
export type { Reflection } from './targets/reflection.js';
