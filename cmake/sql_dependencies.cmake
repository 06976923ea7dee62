# What SQL's libraries link, beside Arrow.
pkg_check_modules(text_libraries REQUIRED IMPORTED_TARGET re2 libpcre2-8 icu-uc pugixml)
pkg_check_modules(murmurhash REQUIRED IMPORTED_TARGET libmurmurhash)
