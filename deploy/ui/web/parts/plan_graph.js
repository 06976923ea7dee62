// A query's operators as a picture, with those that ran in one stage together.

import {graph} from '../charts/graph.js';
import {h} from '../dom.js';
import {count, plural, roughCount, seconds} from '../format.js';
import {card, legend} from './widgets.js';

const MAX_GROUPS = 200;
// A step with this share of the time stands out.
const HOT_SHARE = 0.2;

/** Lists of steps, each after those that feed it. */
function stagesOf(steps) {
  const lastOf = new Map();
  const stages = new Map();
  for (const step of steps.toReversed()) {
    const last = lastOf.get(step.step) ?? step.step;
    if (!stages.has(last)) stages.set(last, []);
    stages.get(last).push(step);
    if (!step.starts_stage) for (const input of step.inputs) lastOf.set(input, last);
  }
  return [...stages.values()].map((stage) => stage.reverse()).reverse();
}

function boxOf(step, total) {
  const share = step.seconds / total;
  return {
    id: step.step,
    title: `${step.step} ${step.name}`,
    note:
      step.rows === null
        ? step.detail
        : `${plural(step.rows, 'row', roughCount)} · ${seconds(step.seconds)}`,
    tip: `${step.name} ${step.detail}`,
    flag: share >= HOT_SHARE && `${Math.round(100 * share)}%`,
    kind: share >= HOT_SHARE ? 'hot' : '',
    inputs: step.starts_stage ? [] : step.inputs,
  };
}

function groupOf(stage, steps, total) {
  const id = stage.at(-1).step;
  const isRead = steps.some((step) => step.inputs.includes(id));
  return {
    id,
    title: isRead ? 'Stage' : id === steps.length - 1 ? 'Result' : 'Subquery',
    note: `${seconds(stage.reduce((sum, step) => sum + step.seconds, 0))} in its operators`,
    kind: 'plan',
    steps: stage.map((step) => boxOf(step, total)),
    feeds: stage
      .filter((step) => step.starts_stage)
      .flatMap(({step, inputs}) => inputs.map((group) => ({group, step, kind: ''}))),
  };
}

/** `total` is the time of all steps. */
export function planGraphCard(steps, total) {
  const stages = stagesOf(steps);
  const groups = stages.slice(-MAX_GROUPS).map((stage) => groupOf(stage, steps, total));
  const hint =
    groups.length < stages.length && `The last ${MAX_GROUPS} of ${count(stages.length)} stages`;
  return card(
    'Plan',
    {hint},
    h('div', {class: 'scroll'}, graph(groups)),
    legend({feed: 'Shuffle or broadcast', hot: 'A fifth or more of the time'}),
  );
}
