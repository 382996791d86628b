#include "support/json.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

namespace heddle {
namespace {

std::string sample(int indented_levels) {
  JsonWriter json(indented_levels);
  json.object([&] {
    json.field("block", std::array{32, 8}).field("name", std::string("a")).field("ratio", 0.5).field("none", NAN);
    json.key("runs").array([&] { json.object([] {}).value(true); });
  });
  return json.text();
}

TEST(Json, Nests) {
  EXPECT_EQ(sample(0), R"({"block":[32,8],"name":"a","ratio":0.5,"none":null,"runs":[{},true]})");
  EXPECT_EQ(sample(1),
            "{\n  \"block\": [32, 8],\n  \"name\": \"a\",\n  \"ratio\": 0.5,\n  \"none\": null,\n"
            "  \"runs\": [{}, true]\n}\n");
}

TEST(Json, EscapesWhatWouldEndAStringOrAScript) {
  EXPECT_EQ(JsonWriter().value("\"\\\n\x01</script>").text(), R"("\"\\\n\u0001\u003c/script>")");
}

TEST(Json, ReplacesBytesThatAreNotUtf8) {
  EXPECT_EQ(valid_utf8("é中😀"), "é中😀");
  EXPECT_EQ(valid_utf8("\xd6\xd0!"), "\uFFFD\uFFFD!");
  EXPECT_EQ(valid_utf8("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD");
  EXPECT_EQ(valid_utf8("\xe4\xb8"), "\uFFFD\uFFFD");
}

}  // namespace
}  // namespace heddle
