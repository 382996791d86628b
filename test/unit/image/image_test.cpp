#include "image/image.h"

#include <gtest/gtest.h>

#include "image/relocatable.h"

namespace heddle::image {
namespace {

/// As `-gencode arch=NAME,code=...` would give it. Its text is its name.
Code code(std::string_view name, std::vector<int> machines = {}) {
  Target target = parse_target(name).value_or(Target{});
  target.keeps_ptx = machines.empty();
  target.machines = std::move(machines);
  return {target, std::string(name)};
}

std::string on_gpu(const std::vector<Code>& codes, int capability) {
  const Code* chosen = code_for_gpu(codes, capability);
  return chosen ? chosen->text : "none";
}

TEST(Choice, GpuTakesNewestPtxThatRuns) {
  std::vector<Code> codes = {code("compute_75"), code("compute_86"), code("compute_90")};
  EXPECT_EQ(on_gpu(codes, 80), "compute_75");
  EXPECT_EQ(on_gpu(codes, 89), "compute_86");
  EXPECT_EQ(on_gpu(codes, 120), "compute_90");
  EXPECT_EQ(on_gpu(codes, 70), "none");
}

TEST(Choice, MachineCodeWinsOnlyWithinItsGeneration) {
  std::vector<Code> codes = {code("compute_75", {80}), code("compute_80"), code("compute_86", {86})};
  EXPECT_EQ(on_gpu(codes, 80), "compute_75");
  EXPECT_EQ(on_gpu(codes, 89), "compute_86");
  EXPECT_EQ(on_gpu(codes, 90), "compute_80");
  EXPECT_EQ(on_gpu({code("compute_75", {75}), code("compute_86", {86})}, 90), "compute_86");
}

TEST(Choice, FeaturesLimitWhereCodeRuns) {
  std::vector<Code> codes = {code("compute_90"), code("compute_90a"), code("compute_100f")};
  EXPECT_EQ(on_gpu(codes, 90), "compute_90a");
  EXPECT_EQ(on_gpu(codes, 103), "compute_100f");
  EXPECT_EQ(on_gpu(codes, 120), "compute_90");
}

TEST(Choice, StandInAndMissingCodeComeLast) {
  std::vector<Code> codes = {code("compute_75"), code("compute_80"), code("compute_90")};
  codes[1].target.is_stand_in = true;
  codes[2].text.clear();
  EXPECT_EQ(on_gpu(codes, 90), "compute_75");
  EXPECT_EQ(code_for_gpu(codes, 90, true), &codes[2]);
  EXPECT_EQ(code_for_cpu(codes, 90).text, "compute_80");
}

TEST(Choice, CpuTakesNewestThatItIsAndElseOldest) {
  std::vector<Code> codes = {code("sm_86"), code("sm_89"), code("sm_90"), code("sm_90a"), code("sm_100")};
  EXPECT_EQ(code_for_cpu(codes, 90).text, "sm_90a");
  EXPECT_EQ(code_for_cpu(codes, 89).text, "sm_89");
  EXPECT_EQ(code_for_cpu(codes, 80).text, "sm_86");
  EXPECT_EQ(code_for_cpu({code("sm_75"), code("sm_90")}, 80).text, "sm_75");
}

TEST(Choice, CpuTakesOnCapabilityOfItsCode) {
  auto capability = [](std::vector<Code> codes) {
    return cpu_capability_for(targets_of(write_image({std::move(codes)}).c_str()));
  };
  EXPECT_EQ(capability({code("sm_75"), code("sm_86")}), 86);
  EXPECT_EQ(capability({code("sm_80"), code("sm_100")}), 80);
  EXPECT_EQ(capability({code("sm_100"), code("sm_120")}), 90);
  EXPECT_EQ(capability(image_of_ptx(".version 8.0\n.target sm_90a\n").codes), 90);
  EXPECT_EQ(capability(image_of_ptx(".version 8.0\n.target sm_75\n").codes), 80);
}

Image two_targets() {
  Image image{{code("compute_80"), code("compute_90a", {90})}, "/opt/heddle", true};
  image.codes[0].target.is_stand_in = true;
  image.codes[0].hollow_kernels = {"first", "second"};
  image.codes[1].gpu_text = std::string("with\0nul", 8);
  return image;
}

TEST(Image, KeepsEveryField) {
  std::string bytes = write_image(two_targets());
  Wrapper wrapper{Wrapper::kMagic, 1, bytes.data()};
  Result<Image> image = read_image_at(&wrapper);
  ASSERT_TRUE(image.ok());
  EXPECT_EQ(write_image(*image), bytes);
  EXPECT_EQ(image->codes[0].hollow_kernels, two_targets().codes[0].hollow_kernels);
  EXPECT_EQ(image->codes[1].target.name(), "sm_90a");
  EXPECT_EQ(image->codes[1].target.machines, std::vector{90});
  EXPECT_TRUE(image->debug);
  EXPECT_EQ(home_of(bytes.data()), "/opt/heddle");
}

TEST(Image, OneTargetIsWrittenAsTheFirstReleaseReadsIt) {
  Image image = image_of_ptx(".version 7.8\n.target sm_90\n", "/h");
  image.codes[0].gpu_text = "tuned";
  using namespace std::string_literals;
  EXPECT_EQ(write_image(image),
            "HEDDLEIM\1\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0\41\0\0\0\0\0\0\0/h\0.version 7.8\n.target sm_90\n\0tuned\0"s);
  EXPECT_EQ(read_image(write_image(image))->codes[0].target.capability, 90);
}

TEST(Image, AnyCutOrChangedByteIsAnErrorOrAnImage) {
  std::string bytes = write_image(two_targets());
  for (size_t size = 0; size + 1 < bytes.size(); ++size) EXPECT_FALSE(read_image(bytes.substr(0, size)).ok()) << size;
  for (char& byte : bytes) {
    byte = char(~byte);
    Result<Image> image = read_image(bytes);
    EXPECT_TRUE(image.ok() ? !code_for_cpu(image->codes, 80).text.empty() : !image.status().message().empty());
    byte = char(~byte);
  }
}

TEST(Image, IsFoundAmongOtherBytes) {
  std::string one = write_image(two_targets());
  EXPECT_EQ(find_images("HEDDLEIM and other text, as in the runtime's constants" + one + "HEDDLEIM" + one)->size(), 2U);
}

TEST(Unit, JoinedSectionsAreReadInOrder) {
  Unit first{std::string(kIdentifierBytes, 'a'), {code("sm_75")}}, second{first.identifier, two_targets().codes, true};
  std::string section = write_unit(first) + write_unit(second);
  Result<std::vector<Unit>> units = read_units(section);
  ASSERT_TRUE(units.ok());
  ASSERT_EQ(units->size(), 2U);
  EXPECT_EQ(write_unit((*units)[0]) + write_unit((*units)[1]), section);
  EXPECT_FALSE(read_units(section.substr(0, section.size() - 9)).ok());
}

}  // namespace
}  // namespace heddle::image
