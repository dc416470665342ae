// RUN: clang-22 -g -S -emit-llvm %s -o in.ll
// RUN: cargo rhls opt --passes annotations-to-attributes in.ll | FileCheck %s

// Only the annotations of variables stay in the table.
// CHECK: @llvm.global.annotations = appending global [1 x {{.*}} { ptr @counter, {{.*}} section "llvm.metadata"
__attribute__((annotate("kept"))) int counter;

// CHECK: @flag() #[[FLAG:[0-9]+]] !dbg
__attribute__((annotate("rhls-kernel"))) void flag(void) {}

// CHECK: @pairs() #[[PAIRS:[0-9]+]] !dbg
__attribute__((annotate("  ii =\t2   depth= auto, fast"))) void pairs(void) {}

// CHECK: @several() #[[SEVERAL:[0-9]+]] !dbg
__attribute__((annotate("lanes   auto"), annotate("shape", 4, "wide"))) void several(void) {}

// CHECK: attributes #[[FLAG]] = {{.*}} "rhls-kernel" "
// CHECK: attributes #[[PAIRS]] = {{.*}} "depth"="auto" "fast" {{.*}}"ii"="2"
// CHECK: attributes #[[SEVERAL]] = {{.*}} "lanes"="auto" {{.*}} "shape"="4,wide"
