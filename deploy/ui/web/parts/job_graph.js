// A job's stages and their operations as a picture.

import {graph} from '../charts/graph.js';
import {h} from '../dom.js';
import {bytes, count, plural, seconds} from '../format.js';
import {appLink} from '../route.js';
import {card, legend} from './widgets.js';

const MAX_STAGES = 200;

function stepOf(operation) {
  const {rdd, name, where, parents, storage_level: level, from_cache: hit, computed} = operation;
  const use = hit ? 'read from the cache' : !computed && 'not computed, thanks to a cache';
  return {
    id: rdd,
    title: name,
    flag: hit && 'cache hit',
    note: where,
    tip: [`${name} at ${where}`, level && `persisted as ${level}`, use].filter(Boolean).join(', '),
    kind: level ? 'cached' : computed ? '' : 'unused',
    inputs: parents,
  };
}

function noteOf({state, tasks, succeeded, seconds: time}) {
  if (state === 'skipped') return 'its output is reused';
  if (state === 'pending' || state === 'cancelled') return plural(tasks, 'task');
  const done = succeeded === tasks ? '' : `${count(succeeded)} of `;
  return `${done}${plural(tasks, 'task')} · ${seconds(time)}`;
}

function groupOf(app, stage, written) {
  const feeds = stage.parents.map((group) => {
    const reader = stage.operations.find(({shuffles}) => shuffles.includes(group));
    const unused = reader && !reader.computed;
    const label = !unused && written.get(group) > 0 && bytes(written.get(group));
    return {group, step: reader?.rdd, label, kind: unused ? 'unused' : ''};
  });
  return {
    id: stage.stage,
    title: `Stage ${stage.stage}${stage.state === 'succeeded' ? '' : ` · ${stage.state}`}`,
    note: noteOf(stage),
    href: appLink(app, ['stages', stage.stage]),
    kind: stage.state,
    steps: stage.operations.map(stepOf),
    feeds,
  };
}

export function jobGraphCard(app, job) {
  const stages = job.graph.slice(-MAX_STAGES);
  const written = new Map(stages.map((stage) => [stage.stage, stage.shuffle_write_bytes]));
  const hint =
    stages.length < job.graph.length &&
    `The last ${MAX_STAGES} of ${count(job.graph.length)} stages`;
  return card(
    'Graph',
    {hint},
    h('div', {class: 'scroll'}, graph(stages.map((stage) => groupOf(app, stage, written)))),
    legend({feed: 'Shuffle', cached: 'Persisted', unused: 'Skipped, since its result was at hand'}),
  );
}
