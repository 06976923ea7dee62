import {h} from '../dom.js';
import {plural} from '../format.js';
import {hideTooltip, showTooltip} from './tooltip.js';

const COMPACT = new Intl.NumberFormat('en-US', {notation: 'compact', maximumFractionDigits: 0});

/** Bin i counts the tasks from `bounds[i]` to below `bounds[i + 1]`, which `format` words. */
export function histogram({bounds, counts}, format) {
  const most = Math.max(...counts);
  const bins = counts.map((tasks, i) => {
    const range = `${format(bounds[i])} to ${format(bounds[i + 1])}`;
    // A lone outlier is what people look for, so it stays visible beside thousands.
    const height = tasks ? `max(4px, ${(100 * tasks) / most}%)` : 0;
    return h(
      'div',
      {
        onpointermove: (event) => showTooltip(event, plural(tasks, 'task'), range),
        onpointerleave: hideTooltip,
      },
      h('div', {'data-count': tasks > 0 && COMPACT.format(tasks), style: {height}}),
    );
  });
  const places = new Set(
    [0, 1, 2, 3, 4].map((quarter) => Math.round((counts.length * quarter) / 4)),
  );
  const ticks = [...places].map((place) => {
    return h('span', {style: {left: `${(100 * place) / counts.length}%`}}, format(bounds[place]));
  });
  return h(
    'div',
    {class: 'histogram'},
    h('div', {class: 'bins'}, bins),
    h('div', {class: 'axis'}, ticks),
  );
}
