# Turns the C++ blocks of a Markdown page into a test: awk -v name=TEST -v output=FILE -f extract.awk PAGE.
#
# Each block is a scope inside the one before, so it sees earlier names and may shadow them. Its #include lines, and its
# paragraphs that hold a WEFT_STRUCT, go outside the test. A block with a main function runs by itself. Lines between
# `<!-- cpp` and `-->` are a block that readers do not see.

function end_paragraph() {
  if (paragraph ~ /WEFT_STRUCT\(/) declarations = declarations paragraph
  else statements = statements paragraph
  paragraph = ""
}

function end_block() {
  end_paragraph()
  outside = outside declarations
  if (sub(/int main\(\)/, "void program_" NR "()", statements)) {
    outside = outside statements
    inside = inside "program_" NR "();\n"
  } else {
    inside = inside "{\n" statements
    closing = closing "}"
  }
  declarations = statements = ""
  in_block = 0
}

!in_block { in_block = /^(```cpp|<!-- cpp)$/; next }
/^(```|-->)$/ { end_block(); next }
/^#include / { includes = includes $0 "\n"; end_paragraph(); next }
/R"\(/ { in_text = 1 }
/\)"/ { in_text = 0 }
/^$/ && !in_text { end_paragraph(); next }
# The compiler's messages point into the page.
{ paragraph = (paragraph == "" ? "#line " NR " \"" FILENAME "\"\n" : paragraph) $0 "\n" }

END {
  test = inside == "" ? "" : "TEST_F(Docs, " name ") {\n" inside closing "}\n"
  printf "#include \"docs/page.hpp\"\n%snamespace {\n%s%s}\n", includes, outside, test > output
}
