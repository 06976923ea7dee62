// Failures and findings, each with the way to its cause.

import {h} from '../dom.js';
import {plural} from '../format.js';
import {appLink, taskLink} from '../route.js';
import {button, notice, operations} from './widgets.js';

/** `task` is the attempt that caused it, if one did. */
export function failureNotice(app, title, error, task) {
  return notice('failed', title, h('pre', null, error), task && h('div', {class: 'actions'},
    button(taskLink(app, task.stage, task.task), `Open the log of task ${task.task}`),
    button(appLink(app, ['stages', task.stage]), `Stage ${task.stage}`)));
}

export function findingNotices(app, findings) {
  return findings.map(({stage, stage_name: name, task, text, remedy, also_in: others}) => {
    const title = [
      h('a', {href: appLink(app, ['stages', stage])}, `Stage ${stage}`), ' ', operations(name),
      others.length > 0 && h('span', {class: 'muted'}, ` and ${plural(others.length, 'later stage')}`),
    ];
    return notice('warning', title,
      h('p', null, text, ' ', task !== null && h('a', {href: taskLink(app, stage, task)}, `See task ${task}`)),
      h('p', {class: 'muted'}, h('strong', null, 'Remedy: '), remedy));
  });
}
