// The small pieces that pages are made of.

import {h} from '../dom.js';
import {count, plural} from '../format.js';
import {amended} from '../route.js';

export function badge(state) {
  return h('span', {class: `badge ${state}`}, state.replace('_', ' '));
}

/** `tools` stand to the right of the title. */
export function card(title, {hint, tools}, ...body) {
  return h(
    'section',
    {class: 'card'},
    h(
      'header',
      null,
      h('h3', null, title),
      hint && h('span', {class: 'muted'}, hint),
      h('div', {class: 'tools'}, tools),
    ),
    body,
  );
}

/** `keys` has the text for each kind of swatch. */
export function legend(keys) {
  const key = ([kind, text]) => h('span', null, h('span', {class: `swatch ${kind}`}), text);
  return h('footer', {class: 'legend'}, Object.entries(keys).map(key));
}

export function empty(...text) {
  return h('p', {class: 'empty'}, text);
}

/** `kind` is "failed" or "warning". */
export function notice(kind, title, ...body) {
  return h('section', {class: `notice ${kind}`}, h('h3', null, title), body);
}

export function button(href, text, properties = {}) {
  return h('a', {class: 'button', href, ...properties}, text);
}

/** Each of `items` is [label, value, note], or false to be left out. */
export function stats(items) {
  return h(
    'dl',
    {class: 'stats'},
    items.filter(Boolean).map(([label, value, note]) => {
      return h(
        'div',
        null,
        h('dt', null, label),
        h('dd', null, value),
        note && h('dd', {class: 'muted'}, note),
      );
    }),
  );
}

export function meter(share, text, state = 'running') {
  const width = `${100 * Math.min(1, share || 0)}%`;
  return h(
    'span',
    {class: 'meter'},
    h('span', {class: 'track'}, h('span', {class: `fill ${state}`, style: {width}})),
    h('span', null, text),
  );
}

/** Of a job or a stage. */
export function progress({tasks, succeeded, state, failed_attempts: failed}) {
  const text = [
    `${count(succeeded)} / ${count(tasks)}`,
    failed > 0 && h('span', {class: 'bad'}, ` · ${plural(failed, 'failure')}`),
  ];
  return meter(tasks ? succeeded / tasks : 1, text, state);
}

/** "Map > Count at job.cc:12", with the place in the source set apart. */
export function operations(name, href) {
  const [, steps, where] = name.match(/^(.*) at (.*:\d+)$/s) ?? [null, name];
  return h(
    'span',
    {class: 'operations'},
    h(href ? 'a' : 'span', {href}, steps.replaceAll(' > ', ' › ')),
    ' ',
    where && h('code', null, where),
  );
}

/** `trail` is a list of [text, href]. */
export function pageTitle(trail, title, ...rest) {
  return h(
    'div',
    {class: 'page-title'},
    trail.map(([text, href]) => [h('a', {href}, text), h('span', {class: 'muted'}, '/')]),
    h('h2', null, title),
    rest,
  );
}

/** Links that set one parameter. `options` is a list of [value, text]. */
export function choice(params, name, options) {
  return h(
    'span',
    {class: 'choice'},
    options.map(([value, text]) => {
      const href = amended({[name]: value, offset: null});
      return h('a', {href, 'aria-current': (params[name] ?? '') === value && 'true'}, text);
    }),
  );
}

/** A field that sets one parameter as the user types. */
export function field(params, name, placeholder, type = 'search') {
  const oninput = ({target}) => {
    clearTimeout(target.timer);
    target.timer = setTimeout(() => {
      if (target.isConnected) location.replace(amended({[name]: target.value, offset: null}));
    }, 200);
  };
  return h('input', {
    type,
    name,
    placeholder,
    'aria-label': placeholder,
    value: params[name] ?? '',
    oninput,
    min: type === 'number' && 0,
  });
}
