// Exponentials and logarithms with the same last bit as Java's StrictMath, which Spark uses. The C
// library's are as accurate, but round differently: its e ends in 045, and Spark's in 0455.
#pragma once

namespace minispark::sql {

double StrictExp(double x);
double StrictCosh(double x);
double StrictLog(double x);
double StrictLog10(double x);

}  // namespace minispark::sql
