// The pictures of one mismatch: side by side, and under a slider, with one pixel picked out in all of them.
import type { ImageDifference } from '../../compare/expectation.js';
import type { PageData, PageMismatch, PictureRole } from '../page-data.js';
import { button, checkbox, faint, h, numeral, row, table } from './dom.js';
import { canvasOf, inflate, type Pixels, paint, unpack } from './pixels.js';
import { type Compared, showReadout } from './readout.js';

/** A picture that is longer than so many times its breadth is stretched, or it would be a hairline. */
const MOST_ASPECT = 12;
/** From here on, each picture has a row to itself. */
const WIDE_ASPECT = 4;
const ZOOMS = [1, 2, 4, 8, 16];
const STEPS: Readonly<Record<string, readonly [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

class Viewer {
  readonly element = h('div', { class: 'viewer' });
  readonly #compared: Compared;
  readonly #width: number;
  readonly #height: number;
  readonly #canvases = new Map<HTMLCanvasElement, Pixels>();
  readonly #windows: HTMLElement[] = [];
  readonly #readout = h('div', { class: 'readout', 'aria-live': 'polite' });
  #picked: readonly [number, number] = [0, 0];
  #isPinned = false;

  constructor(compared: Compared) {
    const { images } = compared;
    this.#compared = compared;
    this.#width = Math.max(...Object.values(images).map(({ width }) => width));
    this.#height = Math.max(...Object.values(images).map(({ height }) => height));
    const { expected, actual } = images;
    const figures = (Object.keys(images) as PictureRole[]).map((role) => this.#figure(role, [role]));
    if (expected && actual) figures.push(this.#slider());
    const zoom = h('select', {}, ...ZOOMS.map((each) => h('option', { value: each }, each === 1 ? 'fit' : `${each}×`)));
    zoom.addEventListener('change', () => this.#zoom(Number(zoom.value)));
    const alpha = checkbox('Ignore alpha', (opaque) => this.#paint(opaque)).label;
    const stretched =
      this.#aspect !== this.#width / this.#height && faint(`${this.#width} × ${this.#height}, stretched`);
    const tools = h('div', { class: 'tools' }, h('label', {}, 'Zoom', zoom), alpha, stretched);
    this.element.classList.toggle('wide', this.#aspect >= WIDE_ASPECT);
    this.element.append(h('div', { class: 'figures' }, ...figures), tools, this.#readout);
    this.#paint(false);
    this.#zoom(1);
  }

  get #aspect(): number {
    return Math.max(1 / MOST_ASPECT, Math.min(this.#width / this.#height, MOST_ASPECT));
  }

  /** A pinned pixel stays when the pointer moves on. */
  pick(x: number, y: number, pinned: boolean): void {
    this.#picked = [Math.max(0, Math.min(x, this.#width - 1)), Math.max(0, Math.min(y, this.#height - 1))];
    this.#set('--x', this.#picked[0]);
    this.#set('--y', this.#picked[1]);
    this.#isPinned = pinned;
    this.element.classList.toggle('pinned', pinned);
    this.#readout.replaceChildren(...showReadout(this.#compared, ...this.#picked, pinned));
  }

  /** Scrolls the picked pixel to the middle. */
  reveal(): void {
    const [x, y] = this.#picked;
    for (const view of this.#windows) {
      const [across, down] = [(x + 0.5) / this.#width, (y + 0.5) / this.#height];
      view.scrollTo(across * view.scrollWidth - view.clientWidth / 2, down * view.scrollHeight - view.clientHeight / 2);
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
    this.#set('--aspect', this.#aspect);
    // Of the frame's width, so that the picture fits at 1× whatever its shape.
    this.#set('--zoom', factor * Math.min(1, this.#aspect));
    this.reveal();
  }

  #figure(caption: string, roles: readonly PictureRole[]): HTMLElement {
    const stage = h('div', { class: 'stage' });
    for (const role of roles) {
      const image = this.#compared.images[role];
      if (!image) continue;
      const canvas = canvasOf(image, role);
      canvas.style.width = `${(100 * image.width) / this.#width}%`;
      canvas.style.height = `${(100 * image.height) / this.#height}%`;
      this.#canvases.set(canvas, image);
      stage.append(h('div', { class: 'layer' }, canvas));
    }
    stage.append(h('div', { class: 'cursor' }));
    const pixelUnder = ({ clientX, clientY }: MouseEvent): [number, number] => {
      const { left, top, width, height } = stage.getBoundingClientRect();
      return [
        Math.floor(((clientX - left) / width) * this.#width),
        Math.floor(((clientY - top) / height) * this.#height),
      ];
    };
    stage.addEventListener('pointermove', (event) => this.#isPinned || this.pick(...pixelUnder(event), false));
    stage.addEventListener('click', (event) => {
      const pixel = pixelUnder(event);
      this.pick(...pixel, !this.#isPinned || String(pixel) !== String(this.#picked));
    });
    const view = h('div', { class: 'window', tabindex: 0, title: 'Arrow keys move by one pixel' }, stage);
    view.addEventListener('keydown', (event) => {
      if (event.key === 'Escape') this.pick(...this.#picked, false);
      const step = STEPS[event.key];
      if (!step) return;
      event.preventDefault();
      this.pick(this.#picked[0] + step[0], this.#picked[1] + step[1], this.#isPinned);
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
      viewer?.pick(x, y, true);
      viewer?.reveal();
    };
    return row([button(`(${x}, ${y})`, show, { class: 'link' }), expected, actual]);
  });
  const title = `The first ${samples.length} of ${numeral(wrong)} wrong pixels, as they were compared`;
  return h('details', {}, h('summary', {}, title), table('values', ['pixel', 'expected', 'actual'], rows));
}

async function exactOf(
  { image, texels }: PageMismatch,
  { actual }: Compared['images'],
  data: PageData,
): Promise<Compared['exact']> {
  const packed = typeof texels === 'number' ? data.texels[texels] : undefined;
  const bytes = texels === undefined ? actual?.data : packed && (await inflate(packed, 'gzip'));
  return image?.values && bytes ? { ...image.values, bytes } : undefined;
}

export async function showPictures(mismatch: PageMismatch, image: ImageDifference, data: PageData): Promise<Node[]> {
  const images: Partial<Record<PictureRole, Pixels>> = {};
  const notes: Node[] = [];
  for (const role of ['expected', 'actual', 'difference'] as const) {
    const reference = mismatch.pictures[role];
    const packed = typeof reference === 'number' && data.pictures[reference];
    if (packed) images[role] = await unpack(packed);
    else if (typeof reference === 'object') notes.push(faint(`No ${role} image: ${reference.absent}`));
  }
  if (typeof mismatch.texels === 'object') notes.push(faint(`No exact values: ${mismatch.texels.absent}`));
  const viewer =
    Object.keys(images).length > 0 ? new Viewer({ images, exact: await exactOf(mismatch, images, data) }) : undefined;
  const [first] = image.samples;
  viewer?.pick(first?.x ?? 0, first?.y ?? 0, false);
  return [...(viewer ? [viewer.element] : []), ...notes, ...(first ? [wrongPixels(image, viewer)] : [])];
}
