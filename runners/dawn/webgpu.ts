// The only import of the package. The bundler would lift a static one to the top of the runner, where nothing can catch
// a binary that does not load.
import { explainLoadFailure } from './binary.js';

export const { create, globals } = await import('webgpu').catch((error: unknown) =>
  Promise.reject(explainLoadFailure(error)),
);
