// The pictures of one mismatch: side by side, and under a slider, with one pixel picked out in all of them.
import type { ImageDifference } from '../../compare/expectation.js';
import type { PageData, PageMismatch, PictureRole } from '../page-data.js';
import { button, checkbox, faint, h, numeral, row, table } from './dom.js';
import { canvasOf, paint, pixelAt, unpack } from './pixels.js';

/** In CSS pixels. */
const FITTED_SIDE = 256;
const ZOOMS = [1, 2, 4, 8, 16];
const STEPS: Readonly<Record<string, readonly [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

type Images = Partial<Record<PictureRole, ImageData>>;

class Viewer {
  readonly element = h('div', { class: 'viewer' });
  readonly #images: Images;
  readonly #width: number;
  readonly #height: number;
  readonly #canvases = new Map<HTMLCanvasElement, ImageData>();
  readonly #windows: HTMLElement[] = [];
  readonly #readout = h('div', { class: 'readout', 'aria-live': 'polite' });
  #picked: readonly [number, number] = [0, 0];

  constructor(images: Images) {
    this.#images = images;
    this.#width = Math.max(...Object.values(images).map(({ width }) => width));
    this.#height = Math.max(...Object.values(images).map(({ height }) => height));
    const { expected, actual } = images;
    const figures = (Object.keys(images) as PictureRole[]).map((role) => this.#figure(role, [role]));
    if (expected && actual) figures.push(this.#slider());
    const zoom = h('select', {}, ...ZOOMS.map((each) => h('option', { value: each }, each === 1 ? 'fit' : `${each}×`)));
    zoom.addEventListener('change', () => this.#zoom(Number(zoom.value)));
    const alpha = checkbox('Ignore alpha', false, (opaque) => this.#paint(opaque));
    const tools = h('div', { class: 'tools' }, h('label', {}, 'Zoom', zoom), alpha);
    this.element.append(h('div', { class: 'figures' }, ...figures), tools, this.#readout);
    this.#paint(false);
    this.#zoom(1);
  }

  pick(x: number, y: number): void {
    this.#picked = [Math.max(0, Math.min(x, this.#width - 1)), Math.max(0, Math.min(y, this.#height - 1))];
    this.#set('--x', this.#picked[0]);
    this.#set('--y', this.#picked[1]);
    const [expected, actual] = [this.#images.expected, this.#images.actual].map(
      (image) => image && pixelAt(image, ...this.#picked),
    );
    const change = expected && actual?.map((value, channel) => value - (expected[channel] ?? 0));
    const rows = Object.entries({ expected, actual, difference: change }).map(([name, values]) => {
      const cells = [0, 1, 2, 3].map((channel) =>
        h('span', { class: change?.[channel] ? 'bad' : undefined }, String(values?.[channel] ?? '-')),
      );
      return row([name, ...cells]);
    });
    this.#readout.replaceChildren(table('values', [`pixel (${this.#picked.join(', ')})`, 'R', 'G', 'B', 'A'], rows));
  }

  /** Scrolls the picked pixel to the middle. */
  reveal(): void {
    const [x, y] = this.#picked;
    for (const view of this.#windows) {
      const scale = view.scrollWidth / this.#width;
      view.scrollTo((x + 0.5) * scale - view.clientWidth / 2, (y + 0.5) * scale - view.clientHeight / 2);
    }
  }

  #set(name: string, value: string | number): void {
    this.element.style.setProperty(name, String(value));
  }

  #paint(opaque: boolean): void {
    for (const [canvas, image] of this.#canvases) paint(canvas, image, opaque);
  }

  #zoom(factor: number): void {
    this.#set('--width', this.#width);
    this.#set('--height', this.#height);
    // Of the frame's width, so that the picture fits at 1× whatever its shape.
    this.#set('--zoom', factor * Math.min(1, Math.max(this.#width / this.#height, 1 / FITTED_SIDE)));
    this.reveal();
  }

  #figure(caption: string, roles: readonly PictureRole[]): HTMLElement {
    const stage = h('div', { class: 'stage' });
    for (const role of roles) {
      const image = this.#images[role];
      if (!image) continue;
      const canvas = canvasOf(image, role);
      canvas.style.width = `${(100 * image.width) / this.#width}%`;
      this.#canvases.set(canvas, image);
      stage.append(h('div', { class: 'layer' }, canvas));
    }
    stage.append(h('div', { class: 'cursor' }));
    stage.addEventListener('pointermove', ({ clientX, clientY }) => {
      const { left, top, width } = stage.getBoundingClientRect();
      const scale = width / this.#width;
      this.pick(Math.floor((clientX - left) / scale), Math.floor((clientY - top) / scale));
    });
    const view = h('div', { class: 'window', tabindex: 0, title: 'Arrow keys move by one pixel' }, stage);
    view.addEventListener('keydown', (event) => {
      const step = STEPS[event.key];
      if (!step) return;
      event.preventDefault();
      this.pick(this.#picked[0] + step[0], this.#picked[1] + step[1]);
      this.reveal();
    });
    view.addEventListener('scroll', () => {
      this.#set('--scrolled', `${view.scrollLeft}px`);
      for (const other of this.#windows) if (other !== view) other.scrollTo(view.scrollLeft, view.scrollTop);
    });
    this.#windows.push(view);
    return h('figure', {}, h('figcaption', {}, caption), view);
  }

  #slider(): HTMLElement {
    const figure = this.#figure('expected | actual', ['expected', 'actual']);
    const slider = h('input', { type: 'range', min: 0, max: 100, value: 50, 'aria-label': 'Expected against actual' });
    slider.addEventListener('input', () => this.#set('--slider', Number(slider.value) / 100));
    figure.classList.add('wipe');
    figure.querySelector('.stage')?.append(h('div', { class: 'divider' }));
    figure.append(slider);
    return figure;
  }
}

function wrongPixels({ samples, wrong }: ImageDifference, viewer: Viewer | undefined): HTMLElement {
  const rows = samples.map(({ x, y, expected, actual }) => {
    const show = (): void => {
      viewer?.pick(x, y);
      viewer?.reveal();
    };
    return row([button(`(${x}, ${y})`, show, { class: 'link' }), expected, actual]);
  });
  const title = `The first ${samples.length} of ${numeral(wrong)} wrong pixels, as they were compared`;
  return h('details', {}, h('summary', {}, title), table('values', ['pixel', 'expected', 'actual'], rows));
}

export async function showPictures(mismatch: PageMismatch, image: ImageDifference, data: PageData): Promise<Node[]> {
  const images: Images = {};
  const notes: Node[] = [];
  for (const role of ['expected', 'actual', 'difference'] as const) {
    const reference = mismatch.pictures[role];
    const packed = typeof reference === 'number' && data.pictures[reference];
    if (packed) images[role] = await unpack(packed);
    else if (typeof reference === 'object') notes.push(faint(`No ${role} image: ${reference.absent}`));
  }
  const viewer = Object.keys(images).length > 0 ? new Viewer(images) : undefined;
  const [first] = image.samples;
  viewer?.pick(first?.x ?? 0, first?.y ?? 0);
  return [...(viewer ? [viewer.element] : []), ...notes, ...(first ? [wrongPixels(image, viewer)] : [])];
}
