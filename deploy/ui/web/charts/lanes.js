// Draws bars in lanes along an axis of time, on a canvas.
//
// A lane is {label, bars}, and its label is null if it belongs with the lane above.
// A bar is {start, end, color, faint}: microseconds, and the name of a CSS variable.

import {h} from '../dom.js';
import {hideTooltip, showTooltip} from './tooltip.js';

const LEFT = 96;
const RIGHT = 16;
const TOP = 26;
const GROUP_GAP = 8;
const LEAST_DRAG = 5;

// Where the pointer went down. It outlasts a refresh of the page.
let dragFrom = null;

function tickStep(span, width) {
  const least = Math.max(1, (span * 110) / width);
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

/** With as many digits as it takes to tell it from the next. */
function tickLabel(time, step, end) {
  const [unit, name] = end >= 1e6 ? [1e6, 's'] : [1e3, 'ms'];
  return `${(time / unit).toFixed(Math.max(0, Math.ceil(Math.log10(unit / step) - 1e-9)))} ${name}`;
}

class Chart {
  constructor(lanes, from, to) {
    Object.assign(this, {lanes, from, span: Math.max(1, to - from)});
    this.laneHeight = Math.max(2, Math.min(24, Math.floor(640 / lanes.length)));
    const gap = Math.min(GROUP_GAP, this.laneHeight);
    let y = TOP - gap;
    this.tops = lanes.map((lane) => {
      y += (lane.label ? gap : 0) + this.laneHeight;
      return y - this.laneHeight;
    });
    this.height = y + 12;
  }

  widthOn(canvas) {
    return canvas.clientWidth - LEFT - RIGHT;
  }

  timeAt(canvas, x) {
    return Math.round(
      this.from + this.span * Math.min(1, Math.max(0, (x - LEFT) / this.widthOn(canvas))),
    );
  }

  barAt({target, offsetX, offsetY}) {
    const lane =
      this.lanes[this.tops.findIndex((top) => offsetY >= top && offsetY < top + this.laneHeight)];
    if (!lane || offsetX < LEFT) return undefined;
    const within = (slack) => {
      const [early, late] = [
        this.timeAt(target, offsetX - slack),
        this.timeAt(target, offsetX + slack),
      ];
      return lane.bars.find((bar) => bar.end >= early && bar.start <= late);
    };
    return within(0) ?? within(3);
  }

  paint(canvas, dragTo) {
    const scale = devicePixelRatio;
    [canvas.width, canvas.height] = [canvas.clientWidth * scale, this.height * scale];
    const pen = canvas.getContext('2d');
    pen.scale(scale, scale);
    pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    const colors = new Map();
    // A variable may hold light-dark(), which only a property resolves.
    const use = (name) => {
      if (!colors.has(name)) {
        canvas.style.color = `var(${name})`;
        colors.set(name, getComputedStyle(canvas).color);
      }
      pen.fillStyle = colors.get(name);
    };
    const width = this.widthOn(canvas);
    const xOf = (time) => LEFT + width * Math.min(1, Math.max(0, (time - this.from) / this.span));
    this.paintAxis(pen, use, xOf, width);
    this.paintLanes(pen, use, xOf);
    if (dragTo === undefined) return;
    use('--accent');
    pen.globalAlpha = 0.2;
    pen.fillRect(dragFrom, TOP - 4, dragTo - dragFrom, this.height);
  }

  paintAxis(pen, use, xOf, width) {
    const step = tickStep(this.span, width);
    const end = this.from + this.span;
    pen.textAlign = 'center';
    for (let time = Math.ceil(this.from / step) * step; time <= end; time += step) {
      use('--line');
      pen.fillRect(Math.round(xOf(time)), TOP - 4, 1, this.height - TOP - 4);
      use('--muted');
      if (xOf(time) < LEFT + width - 16) pen.fillText(tickLabel(time, step, end), xOf(time), 15);
    }
    pen.textAlign = 'left';
  }

  paintLanes(pen, use, xOf) {
    const height = this.laneHeight - (this.laneHeight > 5 ? 2 : 0);
    let lastLabel = -Infinity;
    this.lanes.forEach((lane, i) => {
      const top = this.tops[i];
      if (lane.label && top - lastLabel >= 14) {
        use('--muted');
        pen.fillText(lane.label, 16, (lastLabel = top) + Math.max(10, height / 2 + 4));
      }
      for (const bar of lane.bars) {
        const [x, width] = [xOf(bar.start), xOf(bar.end) - xOf(bar.start)];
        use(bar.color);
        pen.globalAlpha = bar.faint ? 0.45 : 1;
        if (width > 4) {
          pen.beginPath();
          pen.roundRect(x, top, width - 1, height, 2);
          pen.fill();
        } else {
          pen.fillRect(
            Math.floor(x),
            top,
            Math.max(bar.least ?? 1, Math.ceil(x + width) - Math.floor(x)),
            height,
          );
        }
      }
      pen.globalAlpha = 1;
    });
  }
}

/** `describe(bar)` gives the lines of a tooltip. `onZoom(from, to)` follows a drag. */
export function laneChart({lanes, from, to, describe, onPick, onZoom}) {
  const chart = new Chart(lanes, from, to);
  const isDrag = (event) => dragFrom !== null && Math.abs(event.offsetX - dragFrom) >= LEAST_DRAG;
  return h('canvas', {
    class: 'lanes',
    style: {height: `${chart.height}px`},
    paint: (canvas) => chart.paint(canvas),
    onpointerdown: (event) => {
      if (event.button !== 0) return;
      dragFrom = event.offsetX;
      event.target.setPointerCapture(event.pointerId);
    },
    onpointermove: (event) => {
      const bar = !isDrag(event) && chart.barAt(event);
      if (isDrag(event)) chart.paint(event.target, event.offsetX);
      if (bar) showTooltip(event, ...describe(bar));
      else hideTooltip();
      event.target.style.cursor = bar ? 'pointer' : '';
    },
    onpointerup: (event) => {
      const bar = dragFrom !== null && chart.barAt(event);
      if (isDrag(event)) {
        const times = [dragFrom, event.offsetX].map((x) => chart.timeAt(event.target, x));
        onZoom(Math.min(...times), Math.max(...times));
      } else if (bar) {
        onPick(bar);
      }
      dragFrom = null;
      hideTooltip();
    },
    onpointerleave: hideTooltip,
  });
}
