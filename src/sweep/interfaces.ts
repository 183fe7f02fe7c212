// The family of stage interfaces.
import { required } from '../base/errors.js';
import type { Family } from './family.js';
import { FEATURES, featuresOf, placedFeaturesOf } from './features.js';
import { randomShape } from './generate.js';
import { shapeSceneOf } from './scene.js';
import type { Shape } from './shape.js';
import { smallerShapes } from './shrink.js';
import { smallShapes } from './small.js';
import { attemptsAt, canMix, hasControl, isNamedApart, soloAttempts } from './subject.js';
import { wrongValue } from './wrong-value.js';

export const INTERFACES: Family<Shape> = {
  name: 'interfaces',
  features: FEATURES,
  legend:
    'Each component is written with a number of its own, plus 500 for each vertex after the first. A stage adds ' +
    'whatever is off in its inputs to its outputs. Pixel N shows the Nth value that the fragment stage reads.',
  suits: ({ stages }) => stages?.some((stage) => stage !== 'compute') ?? true,
  ...{ smallShapes, randomShape, featuresOf, placedFeaturesOf, smallerShapes },
  sceneOf(attempt) {
    const { pipeline, sources, scene } = shapeSceneOf(attempt);
    return {
      sources,
      scene,
      wrongValue: ([row], ...rest) => wrongValue(pipeline, required(row, 'the first target'), ...rest),
    };
  },
  stages: { attemptsAt, soloAttempts, canMix, isNamedApart, hasControl },
};
