; What a kernel needs to run natively if it only declares the functions of streams. `<rhls.h>` has the same in C.

; The bytes, the positions of the oldest and of the end, the capacity, and the slots.
%queue = type { ptr, i64, i64, i64, i64 }

declare ptr @calloc(i64, i64)
declare ptr @realloc(ptr, i64)
declare void @abort()
declare void @__rhls_process_take(ptr)
declare void @__rhls_process_gave(ptr, i64)
declare void @__rhls_process_yield()

define ptr @__rhls_stream_new() {
  %queue = call ptr @calloc(i64 1, i64 40)
  ret ptr %queue
}

define void @__rhls_stream_open(ptr %queue, i64 %slots) {
  ret void
}

define void @__rhls_stream_depth(ptr %queue, i64 %slots) {
  ret void
}

define zeroext i1 @__rhls_stream_full(ptr %queue) {
  ret i1 false
}

define internal i1 @__rhls_stream_has_none(ptr %queue) {
  %oldest.at = getelementptr %queue, ptr %queue, i32 0, i32 1
  %end.at = getelementptr %queue, ptr %queue, i32 0, i32 2
  %oldest = load i64, ptr %oldest.at
  %end = load i64, ptr %end.at
  %is.empty = icmp eq i64 %oldest, %end
  ret i1 %is.empty
}

define zeroext i1 @__rhls_stream_empty(ptr %queue) {
  %was.empty = call i1 @__rhls_stream_has_none(ptr %queue)
  br i1 %was.empty, label %yield, label %answer

yield:
  call void @__rhls_process_yield()
  br label %answer

answer:
  %is.empty = call i1 @__rhls_stream_has_none(ptr %queue)
  ret i1 %is.empty
}

; As in hardware, a port has no end. The read that follows waits for the next call.
define zeroext i1 @__rhls_stream_ended(ptr %queue) {
  ret i1 false
}

define internal void @__rhls_stream_append(ptr %queue, ptr %value, i64 %size) {
  %end.at = getelementptr %queue, ptr %queue, i32 0, i32 2
  %capacity.at = getelementptr %queue, ptr %queue, i32 0, i32 3
  %bytes = load ptr, ptr %queue
  %end = load i64, ptr %end.at
  ; A value of no size still counts.
  %step = call i64 @llvm.umax.i64(i64 %size, i64 1)
  %new.end = add i64 %end, %step
  %grown = call ptr @realloc(ptr %bytes, i64 %new.end)
  %place = getelementptr i8, ptr %grown, i64 %end
  call void @llvm.memcpy.p0.p0.i64(ptr %place, ptr %value, i64 %size, i1 false)
  store ptr %grown, ptr %queue
  store i64 %new.end, ptr %end.at
  store i64 %new.end, ptr %capacity.at
  ret void
}

define void @__rhls_stream_write(ptr %queue, ptr %value, i64 %size) {
  call void @__rhls_stream_append(ptr %queue, ptr %value, i64 %size)
  %step = add i64 %size, 1
  call void @__rhls_process_gave(ptr %queue, i64 %step)
  ret void
}

define void @__rhls_stream_starved() {
  call void @abort()
  unreachable
}

define void @__rhls_stream_read(ptr %queue, ptr %value, i64 %size) {
  call void @__rhls_process_take(ptr %queue)
  %is.empty = call i1 @__rhls_stream_has_none(ptr %queue)
  br i1 %is.empty, label %fail, label %take

take:
  %oldest.at = getelementptr %queue, ptr %queue, i32 0, i32 1
  %bytes = load ptr, ptr %queue
  %oldest = load i64, ptr %oldest.at
  %place = getelementptr i8, ptr %bytes, i64 %oldest
  call void @llvm.memcpy.p0.p0.i64(ptr %value, ptr %place, i64 %size, i1 false)
  %step = call i64 @llvm.umax.i64(i64 %size, i64 1)
  %next = add i64 %oldest, %step
  ; A queue that has run empty starts again at the front of its bytes.
  %end.at = getelementptr %queue, ptr %queue, i32 0, i32 2
  %end = load i64, ptr %end.at
  %was.last = icmp eq i64 %next, %end
  %new.oldest = select i1 %was.last, i64 0, i64 %next
  %new.end = select i1 %was.last, i64 0, i64 %end
  store i64 %new.oldest, ptr %oldest.at
  store i64 %new.end, ptr %end.at
  ret void

fail:
  call void @__rhls_stream_starved()
  unreachable
}

; In a channel that has an end, a byte that says whether it is the end comes before each value.
define internal void @__rhls_stream_announce(ptr %queue, i8 %is.end) {
  %byte = alloca i8
  store i8 %is.end, ptr %byte
  call void @__rhls_stream_append(ptr %queue, ptr %byte, i64 1)
  ret void
}

define void @__rhls_stream_send(ptr %queue, ptr %value, i64 %size) {
  call void @__rhls_stream_announce(ptr %queue, i8 0)
  call void @__rhls_stream_write(ptr %queue, ptr %value, i64 %size)
  ret void
}

define void @__rhls_stream_close(ptr %queue, ptr %none, i64 %size) {
  call void @__rhls_stream_announce(ptr %queue, i8 1)
  %step = add i64 %size, 1
  call void @__rhls_process_gave(ptr %queue, i64 %step)
  ret void
}

define zeroext i1 @__rhls_stream_receive(ptr %queue, ptr %value, i64 %size) {
  %byte = alloca i8
  call void @__rhls_stream_read(ptr %queue, ptr %byte, i64 1)
  %announced = load i8, ptr %byte
  %is.end = icmp ne i8 %announced, 0
  br i1 %is.end, label %done, label %take

take:
  call void @__rhls_stream_read(ptr %queue, ptr %value, i64 %size)
  br label %done

done:
  ret i1 %is.end
}
