// The families of scalar functions. Each has a file of its own.
#pragma once

#include <string>

namespace minispark::sql {

class FunctionRegistry;

void RegisterArithmetic(FunctionRegistry& registry);
void RegisterArrayFunctions(FunctionRegistry& registry);
void RegisterArraySetFunctions(FunctionRegistry& registry);
void RegisterBitFunctions(FunctionRegistry& registry);
void RegisterCalendarIntervalFunctions(FunctionRegistry& registry);
void RegisterCharsetFunctions(FunctionRegistry& registry);
void RegisterCipherFunctions(FunctionRegistry& registry);
void RegisterComparisons(FunctionRegistry& registry);
void RegisterConditionals(FunctionRegistry& registry);
void RegisterCsvFunctions(FunctionRegistry& registry);
void RegisterDateFunctions(FunctionRegistry& registry);
void RegisterEncodingFunctions(FunctionRegistry& registry);
void RegisterFormatFunctions(FunctionRegistry& registry);
void RegisterHashFunctions(FunctionRegistry& registry);
void RegisterJsonFunctions(FunctionRegistry& registry);
void RegisterJsonPathFunctions(FunctionRegistry& registry);
void RegisterLambdaFunctions(FunctionRegistry& registry);
void RegisterLikeFunctions(FunctionRegistry& registry);
void RegisterMapFunctions(FunctionRegistry& registry);
void RegisterMathFunctions(FunctionRegistry& registry);
void RegisterNumberFormatFunctions(FunctionRegistry& registry);
void RegisterPatternFunctions(FunctionRegistry& registry);
void RegisterRoundingFunctions(FunctionRegistry& registry);
void RegisterSessionFunctions(FunctionRegistry& registry);
void RegisterStringFunctions(FunctionRegistry& registry);
void RegisterStructFunctions(FunctionRegistry& registry);
void RegisterTaskFunctions(FunctionRegistry& registry);
void RegisterTimestampFunctions(FunctionRegistry& registry);
void RegisterUrlFunctions(FunctionRegistry& registry);
void RegisterVariantFunctions(FunctionRegistry& registry);
void RegisterWordFunctions(FunctionRegistry& registry);
void RegisterXmlFunctions(FunctionRegistry& registry);
void RegisterXpathFunctions(FunctionRegistry& registry);

// For a name that is not registered: throws if it is one of Spark's that is left out on purpose.
void RefuseIfLeftOut(const std::string& name);

}  // namespace minispark::sql
