; Simple functions of the C and C++ libraries. SIZE stands for size_t.
; Linking takes only those that the kernel calls and does not define.

define linkonce_odr i32 @memcmp(ptr %a, ptr %b, SIZE %n) {
entry:
  %empty = icmp eq SIZE %n, 0
  br i1 %empty, label %equal, label %loop
loop:
  %i = phi SIZE [ 0, %entry ], [ %next, %same ]
  %pa = getelementptr i8, ptr %a, SIZE %i
  %pb = getelementptr i8, ptr %b, SIZE %i
  %x = load i8, ptr %pa
  %y = load i8, ptr %pb
  %differs = icmp ne i8 %x, %y
  br i1 %differs, label %different, label %same
same:
  %next = add nuw SIZE %i, 1
  %done = icmp eq SIZE %next, %n
  br i1 %done, label %equal, label %loop
different:
  %wx = zext i8 %x to i32
  %wy = zext i8 %y to i32
  %difference = sub i32 %wx, %wy
  ret i32 %difference
equal:
  ret i32 0
}

define linkonce_odr i32 @bcmp(ptr %a, ptr %b, SIZE %n) {
  %result = call i32 @memcmp(ptr %a, ptr %b, SIZE %n)
  ret i32 %result
}

define linkonce_odr i32 @strncmp(ptr %a, ptr %b, SIZE %n) {
entry:
  %empty = icmp eq SIZE %n, 0
  br i1 %empty, label %equal, label %loop
loop:
  %i = phi SIZE [ 0, %entry ], [ %next, %loop ]
  %pa = getelementptr i8, ptr %a, SIZE %i
  %pb = getelementptr i8, ptr %b, SIZE %i
  %x = load i8, ptr %pa
  %y = load i8, ptr %pb
  %next = add nuw SIZE %i, 1
  %differs = icmp ne i8 %x, %y
  %ends = icmp eq i8 %x, 0
  %last = icmp eq SIZE %next, %n
  %decided = or i1 %differs, %ends
  %done = or i1 %decided, %last
  br i1 %done, label %exit, label %loop
exit:
  %wx = zext i8 %x to i32
  %wy = zext i8 %y to i32
  %difference = sub i32 %wx, %wy
  ret i32 %difference
equal:
  ret i32 0
}

define linkonce_odr i32 @strcmp(ptr %a, ptr %b) {
  %result = call i32 @strncmp(ptr %a, ptr %b, SIZE -1)
  ret i32 %result
}

define linkonce_odr SIZE @strnlen(ptr %text, SIZE %n) {
entry:
  br label %loop
loop:
  %i = phi SIZE [ 0, %entry ], [ %next, %test ]
  %full = icmp eq SIZE %i, %n
  br i1 %full, label %exit, label %test
test:
  %p = getelementptr i8, ptr %text, SIZE %i
  %x = load i8, ptr %p
  %next = add nuw SIZE %i, 1
  %ends = icmp eq i8 %x, 0
  br i1 %ends, label %exit, label %loop
exit:
  ret SIZE %i
}

define linkonce_odr SIZE @strlen(ptr %text) {
entry:
  br label %loop
loop:
  %i = phi SIZE [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i8, ptr %text, SIZE %i
  %x = load i8, ptr %p
  %next = add nuw SIZE %i, 1
  %ends = icmp eq i8 %x, 0
  br i1 %ends, label %exit, label %loop
exit:
  ret SIZE %i
}

define linkonce_odr ptr @strcpy(ptr %to, ptr %from) {
entry:
  br label %loop
loop:
  %i = phi SIZE [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i8, ptr %from, SIZE %i
  %target = getelementptr i8, ptr %to, SIZE %i
  %x = load i8, ptr %source
  store i8 %x, ptr %target
  %next = add nuw SIZE %i, 1
  %ends = icmp eq i8 %x, 0
  br i1 %ends, label %exit, label %loop
exit:
  ret ptr %to
}

define linkonce_odr ptr @strncpy(ptr %to, ptr %from, SIZE %n) {
  %length = call SIZE @strnlen(ptr %from, SIZE %n)
  call void @llvm.memcpy(ptr %to, ptr %from, SIZE %length, i1 false)
  %end = getelementptr i8, ptr %to, SIZE %length
  %rest = sub SIZE %n, %length
  call void @llvm.memset(ptr %end, i8 0, SIZE %rest, i1 false)
  ret ptr %to
}

define linkonce_odr ptr @strcat(ptr %to, ptr %from) {
  %length = call SIZE @strlen(ptr %to)
  %end = getelementptr i8, ptr %to, SIZE %length
  %copied = call ptr @strcpy(ptr %end, ptr %from)
  ret ptr %to
}

define linkonce_odr ptr @memchr(ptr %bytes, i32 %value, SIZE %n) {
entry:
  %wanted = trunc i32 %value to i8
  br label %loop
loop:
  %i = phi SIZE [ 0, %entry ], [ %next, %test ]
  %done = icmp eq SIZE %i, %n
  br i1 %done, label %absent, label %test
test:
  %p = getelementptr i8, ptr %bytes, SIZE %i
  %x = load i8, ptr %p
  %next = add nuw SIZE %i, 1
  %match = icmp eq i8 %x, %wanted
  br i1 %match, label %found, label %loop
found:
  ret ptr %p
absent:
  ret ptr null
}

define linkonce_odr ptr @strchr(ptr %text, i32 %value) {
entry:
  %wanted = trunc i32 %value to i8
  br label %loop
loop:
  %i = phi SIZE [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i8, ptr %text, SIZE %i
  %x = load i8, ptr %p
  %next = add nuw SIZE %i, 1
  %match = icmp eq i8 %x, %wanted
  %ends = icmp eq i8 %x, 0
  %done = or i1 %match, %ends
  br i1 %done, label %exit, label %loop
exit:
  %result = select i1 %match, ptr %p, ptr null
  ret ptr %result
}

; In the "C" locale.
define linkonce_odr i32 @toupper(i32 %c) {
  %letter = sub i32 %c, 97
  %lower = icmp ult i32 %letter, 26
  %upper = sub i32 %c, 32
  %result = select i1 %lower, i32 %upper, i32 %c
  ret i32 %result
}

define linkonce_odr i32 @tolower(i32 %c) {
  %letter = sub i32 %c, 65
  %upper = icmp ult i32 %letter, 26
  %lower = add i32 %c, 32
  %result = select i1 %upper, i32 %lower, i32 %c
  ret i32 %result
}

; The guard of a C++ function's static variable. There is one thread.
define linkonce_odr i32 @__cxa_guard_acquire(ptr %guard) {
  %done = load i8, ptr %guard
  %first = icmp eq i8 %done, 0
  %result = zext i1 %first to i32
  ret i32 %result
}

define linkonce_odr void @__cxa_guard_release(ptr %guard) {
  store i8 1, ptr %guard
  ret void
}
