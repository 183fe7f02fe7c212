// The family of buffer layouts.
import type { Family } from '../family.js';
import { LAYOUT_FEATURES, layoutFeaturesOf, tellingFeaturesOf } from './features.js';
import { randomLayout, smallLayouts } from './generate.js';
import { LAYOUT_LEGEND, layoutSceneOf } from './scene.js';
import { LAYOUT_LANGUAGES, type Layout } from './shape.js';
import { smallerLayouts } from './shrink.js';

export const LAYOUTS: Family<Layout> = {
  name: 'layouts',
  features: LAYOUT_FEATURES,
  legend: LAYOUT_LEGEND,
  suits: ({ language, stages }) =>
    LAYOUT_LANGUAGES.some((each) => each === language) && (stages?.includes('compute') ?? true),
  smallShapes: smallLayouts,
  randomShape: randomLayout,
  featuresOf: layoutFeaturesOf,
  placedFeaturesOf: tellingFeaturesOf,
  smallerShapes: smallerLayouts,
  sceneOf: layoutSceneOf,
};
