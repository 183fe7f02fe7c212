// Makes the controls of a fixture's stages.
import { contentOf } from '../../compilers/words.js';
import { encodeModule } from '../../dialects/spirv/encode.js';
import type { ScriptShader } from '../../prepare/script.js';
import type { Fixture } from '../fixture/fixture.js';
import { logAccesses } from './accesses.js';
import { checkBounds } from './bounds.js';
import { ControlEditor } from './editor.js';
import { limitLoops } from './loops.js';
import { addNoise } from './noise.js';
import { poisonOperations } from './operations.js';
import type { Site } from './settings.js';
import { poisonUnset } from './unset.js';

export interface Controls {
  readonly shaders: readonly ScriptShader[];
  readonly sites: readonly Site[];
}

/** Noise costs the driver more than all the rest, so it is added only where precision is in question. */
export function controlsOf(fixture: Fixture, withNoise: boolean): Controls {
  const sites: Site[] = [];
  const last = fixture.stages.findLast((stage) => stage !== 'fragment');
  const isDrawn = fixture.stages.length > 1 || last !== 'vertex';
  const shaders = fixture.views.map((view): ScriptShader => {
    const { file, name, stage } = view.entryPoint;
    const editor = new ControlEditor(view, fixture.freeBinding, sites);
    const functions = [...editor.module.functions.values()];
    if (withNoise)
      addNoise(
        editor,
        functions,
        isDrawn && stage === last && stage !== 'tessellation-control',
        fixture.options.acrossDevices,
      );
    poisonOperations(editor, functions);
    checkBounds(editor, functions, fixture);
    if (!withNoise) logAccesses(editor, functions, fixture);
    poisonUnset(editor, functions);
    limitLoops(editor, functions);
    editor.wrap();
    return { file, content: contentOf(encodeModule(editor.module)), language: 'spirv', entryPoint: name, stage };
  });
  return { shaders, sites };
}
