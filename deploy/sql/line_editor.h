#pragma once

#include <histedit.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace minispark::sql {

// Reads lines from the terminal, with Emacs's keys, a history and completion.
class LineEditor {
 public:
  static constexpr int kHistoryEntries = 1000;

  // Gives the words that start with `prefix`. `line` is all that is being edited.
  using Completer =
      std::function<std::vector<std::string>(const std::string& prefix, const std::string& line)>;

  LineEditor(std::string history_file, Completer complete);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  // Appends the line, with its line feed. False at the end of the input, or after a signal.
  bool Read(const std::string& prompt, std::string& text);

  // Adds it to the history and to its file. The file is best effort.
  void Remember(const std::string& entry);

 private:
  static LineEditor& Of(EditLine* editor);
  static unsigned char Complete(EditLine* editor, int key);

  const std::string history_file_;
  const Completer complete_;
  const std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
  const std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{
      el_init("minispark", stdin, stdout, stderr), el_end};
  std::string prompt_;
};

}  // namespace minispark::sql
