#pragma once

#include <string>
#include <vector>

#include "deploy/inspect/record.h"

namespace minispark::cli {

using inspect::Field;
using inspect::Record;
using inspect::ValueOf;

// Aligned columns, or `if_empty` if there are no records.
void PrintTable(const std::vector<Record>& records, const char* if_empty);

void PrintJson(const std::vector<Record>& records);
void PrintJson(const Record& record);

// With control characters as spaces, so that users' text cannot steer a terminal.
std::string Printable(std::string text);

}  // namespace minispark::cli
