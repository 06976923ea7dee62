// More families of functions, beside those that registry.h lists.
#pragma once

#include <string>

namespace minispark::sql {

class FunctionRegistry;

void RegisterCalendarIntervalFunctions(FunctionRegistry& registry);
void RegisterCharsetFunctions(FunctionRegistry& registry);
void RegisterCipherFunctions(FunctionRegistry& registry);
void RegisterNumberFormatFunctions(FunctionRegistry& registry);
void RegisterSessionFunctions(FunctionRegistry& registry);
void RegisterUrlFunctions(FunctionRegistry& registry);
void RegisterVariantFunctions(FunctionRegistry& registry);
void RegisterWordFunctions(FunctionRegistry& registry);
void RegisterXpathFunctions(FunctionRegistry& registry);

// For a name that is not registered: throws if it is one of Spark's that is left out on purpose.
void RefuseIfLeftOut(const std::string& name);

}  // namespace minispark::sql
