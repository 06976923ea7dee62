// Draws a graph of steps in groups: groups from left to right, and the steps of each downwards.
// It knows nothing of what they stand for.
//
// A group is {id, title, note, href, kind, steps, feeds}, after the groups that feed it.
// A step is {id, title, note, tip, flag, kind, inputs}, after its inputs: ids in its group.
// A feed is {group, step, label, kind}: that group's last step flows into this step of ours.
// `kind` is a CSS class.

import {svg} from '../dom.js';
import {shortened} from '../format.js';
import {layOut} from './layers.js';

const STEP = {width: 164, height: 42, gapAlong: 20, gapAcross: 14};
const GROUP = {padding: 14, head: 58, gapAlong: 88, gapAcross: 20};
const MARGIN = 16;
// Between the edges that pass over groups.
const BYPASS_GAP = 10;
const LEAST_SCALE = 0.8;
const CORNER = 8;
const CHARACTER_WIDTH = 7.2;

function text(x, y, kind, content, width) {
  return svg(
    'text',
    {x, y, class: kind},
    shortened(content || '', Math.floor(width / CHARACTER_WIDTH)),
  );
}

/** Through `points`, with round corners and an arrowhead. */
function arrow(points, kind) {
  const towards = ([x, y], [toX, toY], most) => {
    const length = Math.hypot(toX - x, toY - y);
    const share = length && Math.min(most, length / 2) / length;
    return [x + (toX - x) * share, y + (toY - y) * share];
  };
  const corners = points.slice(1, -1).map((point, i) => {
    const [before, after] = [points[i], points[i + 2]].map((end) => towards(point, end, CORNER));
    return `L${before}Q${point} ${after}`;
  });
  const [[fromX, fromY], [x, y]] = points.slice(-2);
  const angle = (Math.atan2(y - fromY, x - fromX) * 180) / Math.PI;
  return svg(
    'g',
    {class: `edge ${kind}`},
    svg('path', {d: `M${points[0]}${corners.join('')}L${x},${y}`}),
    svg('polygon', {
      points: '0,0 -7,-3.5 -7,3.5',
      transform: `translate(${x} ${y}) rotate(${angle})`,
    }),
  );
}

function measure(group) {
  const boxes = group.steps.map((step) => ({...step, along: STEP.height, across: STEP.width}));
  const inner = layOut(boxes, STEP.gapAlong, STEP.gapAcross);
  return {
    ...group,
    inner,
    inputs: group.feeds.map((feed) => feed.group),
    along: Math.max(STEP.width, inner.across) + 2 * GROUP.padding,
    across: GROUP.head + inner.along + (boxes.length ? GROUP.padding : 0),
  };
}

/** The top left corner of a step. Without that step, of where the first would be. */
function cornerOf(place, id) {
  const step = place.box.inner.places.get(id);
  if (!step) return [place.along + GROUP.padding, place.across];
  return [place.along + GROUP.padding + step.across, place.across + GROUP.head + step.along];
}

/** A label on the edge of a step, which ends at `right`. */
function drawFlag(right, y, label) {
  const width = 6 * label.length + 6;
  return svg(
    'g',
    {class: 'flag'},
    svg('rect', {x: right - width, y: y - 8, width, height: 14, rx: 7}),
    svg('text', {x: right - width / 2, y: y + 2.5}, label),
  );
}

function drawSteps(place) {
  return [...place.box.inner.places.values()].map(({box: step, inputs, layer}) => {
    const [x, y] = cornerOf(place, step.id);
    const edges = inputs.map((input) => {
      const [left, top] = cornerOf(place, input.box.id);
      const [fromX, toX] = [left + STEP.width / 2, x + STEP.width / 2];
      const [below, above] = [top + STEP.height + STEP.gapAlong / 3, y - (STEP.gapAlong * 2) / 3];
      // One that skips a layer goes round the steps between.
      const side = place.along + place.box.along - GROUP.padding / 2;
      const detour =
        layer - input.layer > 1
          ? [
              [side, below],
              [side, above],
            ]
          : [];
      return arrow(
        [[fromX, top + STEP.height], [fromX, below], ...detour, [toX, above], [toX, y]],
        '',
      );
    });
    return [
      edges,
      svg(
        'g',
        {class: `step ${step.kind}`},
        svg('title', null, step.tip),
        svg('rect', {x, y, width: STEP.width, height: STEP.height, rx: 6}),
        text(x + 10, y + 18, 'title', step.title, STEP.width - 20),
        text(x + 10, y + 33, 'note', step.note, STEP.width - 8),
        step.flag && drawFlag(x + STEP.width - 6, y, step.flag),
      ),
    ];
  });
}

function drawGroup(place) {
  const {box: group, along: x, across: y} = place;
  return svg(
    'a',
    {href: group.href, class: `group ${group.kind}`},
    svg('rect', {x, y, width: group.along, height: group.across, rx: 10}),
    svg('circle', {cx: x + GROUP.padding + 4, cy: y + 18, r: 4}),
    text(x + GROUP.padding + 14, y + 22, 'title', group.title, group.along),
    text(x + GROUP.padding, y + 39, 'note', group.note, group.along),
  );
}

/** The points from `x` to a step: to its left side or, if others stand there, over them. */
function entryTo(place, id, x) {
  const [left, top] = cornerOf(place, id);
  const {places} = place.box.inner;
  const step = places.get(id);
  const isBehind = (other) => other.layer === step.layer && other.across < step.across;
  if (!step || ![...places.values()].some(isBehind)) {
    return [
      [x, top + STEP.height / 2],
      [left, top + STEP.height / 2],
    ];
  }
  return [
    [x, top - 11],
    [left + 24, top - 11],
    [left + 24, top],
  ];
}

/** `bypassOf(id)` gives the height at which that group's edges pass over others. */
function drawFeeds(place, places, bypassOf) {
  return place.box.feeds
    .filter((feed) => places.has(feed.group))
    .map((feed, i) => {
      const source = places.get(feed.group);
      const [left, top] = cornerOf(source, source.box.steps.at(-1)?.id);
      const start = [left + STEP.width, top + STEP.height / 2];
      const turn = place.along - 12 - 10 * (i % 3);
      const leave = source.layerEnd + 8;
      const bypass = place.layer - source.layer > 1 && bypassOf(feed.group);
      const middle = bypass
        ? [
            [leave, start[1]],
            [leave, bypass],
            [turn, bypass],
          ]
        : [[turn, start[1]]];
      return [
        arrow([start, ...middle, ...entryTo(place, feed.step, turn)], `feed ${feed.kind}`),
        text(
          source.along + source.box.along + 12,
          start[1] + 16,
          'note label',
          feed.label,
          GROUP.gapAlong,
        ),
      ];
    });
}

export function graph(groups) {
  const {places, along, across} = layOut(groups.map(measure), GROUP.gapAlong, GROUP.gapAcross);
  const all = [...places.values()];
  const bypasses = new Map();
  const bypassOf = (id) => {
    if (!bypasses.has(id)) bypasses.set(id, -BYPASS_GAP * (1 + (bypasses.size % 6)));
    return bypasses.get(id);
  };
  const feeds = all.map((place) => drawFeeds(place, places, bypassOf));
  const top = Math.min(0, ...bypasses.values()) - MARGIN;
  const [width, height] = [along + 2 * MARGIN, across + MARGIN - top];
  // It shrinks to fit, for as long as it stays legible.
  const style = {minWidth: `${LEAST_SCALE * width}px`, maxWidth: `${width}px`};
  return svg(
    'svg',
    {class: 'graph', style, viewBox: `${-MARGIN} ${top} ${width} ${height}`},
    all.map(drawGroup),
    feeds,
    all.map((place) =>
      svg(
        'a',
        {href: place.box.href, class: `steps ${place.box.kind}`, tabindex: -1},
        drawSteps(place),
      ),
    ),
  );
}
