// Each executor's tasks over time.

import {get} from '../api.js';
import {laneChart} from '../charts/lanes.js';
import {h} from '../dom.js';
import {bytes, count, micros} from '../format.js';
import {amended, appLink, taskLink} from '../route.js';
import {button, card, empty} from './widgets.js';

const NUMBERS_PER_BAR = 8;
const STATES = ['succeeded', 'running', 'failed', 'killed'];
const SERIES = 7;

function colorOf(stage) {
  return `--series-${stage % SERIES}`;
}

function barsOf(numbers) {
  const bars = [];
  for (let i = 0; i < numbers.length; i += NUMBERS_PER_BAR) {
    const [start, end, tasks, stage, task, attempt, code, size] = numbers.slice(
      i,
      i + NUMBERS_PER_BAR,
    );
    const state = STATES[code];
    const color = {failed: '--bad', killed: '--faint'}[state] ?? colorOf(stage);
    bars.push({
      start,
      end,
      tasks,
      stage,
      task,
      attempt,
      state,
      size,
      color,
      faint: state === 'running',
      least: state === 'failed' ? 3 : 1,
    });
  }
  return bars;
}

function describe({start, end, tasks, stage, task, attempt, state, size}) {
  if (tasks > 1) return [`${count(tasks)} short tasks`, `from stage ${stage}`, 'Click to zoom in'];
  return [
    `Stage ${stage}, task ${task}${attempt ? `, attempt ${attempt}` : ''}`,
    [state, micros(end - start), size && bytes(size)].filter(Boolean).join(' · '),
  ];
}

function legend(app, bars) {
  const key = (color, text, href) =>
    h(
      href ? 'a' : 'span',
      {href},
      h('span', {class: 'swatch', style: {background: `var(${color})`}}),
      text,
    );
  const stages = [...new Set(bars.map((bar) => bar.stage))].sort((a, b) => a - b);
  const has = (state) => bars.some((bar) => bar.state === state);
  return h(
    'footer',
    {class: 'legend'},
    stages.length > 2 * SERIES
      ? h('span', null, 'A colour for each stage')
      : stages.map((stage) =>
          key(colorOf(stage), `Stage ${stage}`, appLink(app, ['stages', stage])),
        ),
    has('failed') && key('--bad', 'Failed'),
    has('killed') && key('--faint', 'Killed'),
    has('running') && h('span', null, 'Pale: still running'),
  );
}

/** `scope` may name a job or a stage. */
export async function timelineCard(app, params, scope, extraTools) {
  const {
    from,
    to,
    lanes: slots,
  } = await get(['apps', app.id, 'timeline'], {
    ...scope,
    from: params.from,
    to: params.to,
    width: 600,
  });
  const lanes = slots.map(({executor, slot, bars}) => ({
    label: slot === 0 ? `Executor ${executor}` : null,
    bars: barsOf(bars),
  }));
  const onZoom = (start, end) => location.assign(amended({from: start, to: end}));
  const onPick = (bar) => {
    if (bar.tasks > 1) onZoom(bar.start, bar.end);
    else location.assign(taskLink(app, bar.stage, bar.task));
  };
  const tools = [params.from && button(amended({from: null, to: null}), 'Zoom out'), extraTools];
  return card(
    'Timeline',
    {hint: 'A row for each core. Drag to zoom, or click a task.', tools},
    lanes.length === 0
      ? empty('No task has started.')
      : [
          laneChart({lanes, from, to, describe, onPick, onZoom}),
          legend(
            app,
            lanes.flatMap((lane) => lane.bars),
          ),
        ],
  );
}
