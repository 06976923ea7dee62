#include "deploy/sql/line_editor.h"

#include <algorithm>
#include <cctype>

namespace minispark::sql {

LineEditor::LineEditor(std::string history_file, Completer complete)
    : history_file_(std::move(history_file)), complete_(std::move(complete)) {
  HistEvent event;
  history(history_.get(), &event, H_SETSIZE, kHistoryEntries);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  history(history_.get(), &event, H_LOAD, history_file_.c_str());

  EditLine* editor = editor_.get();
  el_set(editor, EL_CLIENTDATA, this);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_HIST, history, history_.get());
  el_set(editor, EL_PROMPT, +[](EditLine* asking) { return Of(asking).prompt_.c_str(); });
  el_set(editor, EL_ADDFN, "complete", "Complete the word", Complete);
  el_set(editor, EL_BIND, "^I", "complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_source(editor, nullptr);
}

LineEditor& LineEditor::Of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

bool LineEditor::Read(const std::string& prompt, std::string& text) {
  prompt_ = prompt;
  el_resize(editor_.get());
  // Before the prompt shows, or a Ctrl-D right after it would be lost.
  el_set(editor_.get(), EL_PREP_TERM, 1);
  int count = 0;
  const char* line = el_gets(editor_.get(), &count);
  if (line != nullptr) text += line;
  return line != nullptr;
}

void LineEditor::Remember(const std::string& entry) {
  HistEvent event;
  history(history_.get(), &event, H_ENTER, entry.c_str());
  history(history_.get(), &event, H_SAVE, history_file_.c_str());
}

unsigned char LineEditor::Complete(EditLine* editor, int /*key*/) {
  const LineInfo& line = *el_line(editor);
  const char* start = line.cursor;
  while (start > line.buffer &&
         (std::isalnum(static_cast<unsigned char>(start[-1])) != 0 || start[-1] == '_')) {
    --start;
  }
  const std::string prefix(start, line.cursor);
  // As in a pasted statement, where a tab is only space.
  if (prefix.empty()) return el_insertstr(editor, " ") == 0 ? CC_REFRESH : CC_ERROR;

  const std::vector<std::string> words = Of(editor).complete_(prefix, {line.buffer, line.lastchar});
  if (words.empty()) return CC_ERROR;
  std::string common = words.front();
  for (const std::string& word : words) {
    common.erase(std::ranges::mismatch(common, word).in1, common.end());
  }
  if (words.size() == 1 || common.size() > prefix.size()) {
    el_deletestr(editor, static_cast<int>(prefix.size()));
    el_insertstr(editor, common.c_str());
    return CC_REFRESH;
  }
  std::fputs("\n", stdout);
  for (const std::string& word : words) std::fputs((word + "  ").c_str(), stdout);
  std::fputs("\n", stdout);
  return CC_REDISPLAY;
}

}  // namespace minispark::sql
