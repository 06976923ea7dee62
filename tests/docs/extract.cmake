# Fills job.cc.in with the ```cpp blocks of the list PAGES, and writes OUTPUT.
#
# A block is a function's body, unless it defines `main` or follows the line "<!-- file scope -->".
# A line "expression;  // => text" checks that the expression, written as text, is that text.
cmake_minimum_required(VERSION 3.25)

# Appends the page's blocks to `declarations` and `statements`. C++ is full of semicolons and
# brackets, so the text is never treated as a list.
function(extract page)
  file(READ ${page} rest)
  set(line 1)
  set(fence "```cpp\n")
  string(LENGTH "${fence}" fence_length)
  string(FIND "${rest}" "${fence}" start)
  if(start EQUAL -1)
    message(FATAL_ERROR "${page} has no C++ block.")
  endif()
  while(NOT start EQUAL -1)
    math(EXPR start "${start} + ${fence_length}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(REGEX REPLACE "[^\n]+" "" newlines "${before}")
    string(LENGTH "${newlines}" skipped)
    math(EXPR line "${line} + ${skipped}")

    string(FIND "${rest}" "```" length)
    string(SUBSTRING "${rest}" 0 ${length} code)
    string(REGEX REPLACE "([^\n]+); +// => ([^\n]+)" "Expect(\\1, R\"doc(\\2)doc\");" code "${code}")
    if(code MATCHES "// =>")
      message(FATAL_ERROR "${page}:${line}: a result must follow an expression on its line.")
    endif()
    set(code "#line ${line} \"${page}\"\n${code}")
    if(code MATCHES "int main\\(" OR before MATCHES "<!-- file scope -->\n${fence}$")
      string(REPLACE "int main(" "int ReadmeMain(" code "${code}")
      string(APPEND declarations "${code}")
    else()
      string(APPEND statements "{\n${code}}\n")
    endif()
    string(FIND "${rest}" "${fence}" start)
  endwhile()
  return(PROPAGATE declarations statements)
endfunction()

foreach(page ${PAGES})
  extract(${page})
endforeach()
file(READ ${CMAKE_CURRENT_LIST_DIR}/job.cc.in template)
string(CONFIGURE "${template}" source @ONLY)
file(WRITE ${OUTPUT} "${source}")
