// Failures and findings, each with the way to its cause.

import {h} from '../dom.js';
import {plural} from '../format.js';
import {appLink, taskLink} from '../route.js';
import {button, notice, operations} from './widgets.js';

/** `task` is the attempt that caused it, if one did. */
export function failureNotice(app, title, error, task) {
  const log =
    task && button(taskLink(app, task.stage, task.task), `Open the log of task ${task.task}`);
  return notice('failed', title, h('pre', null, error), log && h('div', {class: 'actions'}, log));
}

/** "Too few partitions". */
export function titleOf({kind}) {
  return kind[0].toUpperCase() + kind.slice(1).replaceAll('_', ' ');
}

export function findingNotices(app, findings) {
  return findings.map((finding) => {
    const {stage, task, also_in: others} = finding;
    const title = [
      `${titleOf(finding)} in `,
      h('a', {href: appLink(app, ['stages', stage])}, `stage ${stage}`),
      others.length > 0 && ` and ${plural(others.length, 'later one')}`,
      ' ',
      operations(finding.stage_name),
    ];
    const link = task !== null && h('a', {href: taskLink(app, stage, task)}, `See task ${task}`);
    return notice(
      'warning',
      title,
      h('p', null, finding.text, ' ', link),
      h('p', {class: 'muted'}, h('strong', null, 'Remedy: '), finding.remedy),
    );
  });
}
