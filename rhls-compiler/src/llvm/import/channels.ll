; Channels in software: for each, a buffer and the positions of its oldest byte and of its end.

%queue = type { ptr, i64, i64 }

@queues = internal thread_local global [QUEUES x %queue] zeroinitializer
@message = private constant [63 x i8] c"error: the kernel takes a value from a channel that is empty.\0A\00"

declare ptr @realloc(ptr, i64)
declare i32 @dprintf(i32, ptr, ...)
declare void @abort()

define void @__rhls_put(i32 %channel, ptr %value, i64 %size) {
  %queue = getelementptr %queue, ptr @queues, i32 %channel
  %end.at = getelementptr %queue, ptr %queue, i32 0, i32 2
  %buffer = load ptr, ptr %queue
  %end = load i64, ptr %end.at
  %new.end = add i64 %end, %size
  %grown = call ptr @realloc(ptr %buffer, i64 %new.end)
  %place = getelementptr i8, ptr %grown, i64 %end
  call void @llvm.memcpy.p0.p0.i64(ptr %place, ptr %value, i64 %size, i1 false)
  store ptr %grown, ptr %queue
  store i64 %new.end, ptr %end.at
  ret void
}

define void @__rhls_get(i32 %channel, ptr %value, i64 %size) {
  %queue = getelementptr %queue, ptr @queues, i32 %channel
  %oldest.at = getelementptr %queue, ptr %queue, i32 0, i32 1
  %end.at = getelementptr %queue, ptr %queue, i32 0, i32 2
  %buffer = load ptr, ptr %queue
  %oldest = load i64, ptr %oldest.at
  %end = load i64, ptr %end.at
  %next = add i64 %oldest, %size
  %is.short = icmp ugt i64 %next, %end
  br i1 %is.short, label %fail, label %take

take:
  %place = getelementptr i8, ptr %buffer, i64 %oldest
  call void @llvm.memcpy.p0.p0.i64(ptr %value, ptr %place, i64 %size, i1 false)
  ; A queue that has run empty starts again at the front of its buffer.
  %is.empty = icmp eq i64 %next, %end
  %new.oldest = select i1 %is.empty, i64 0, i64 %next
  %new.end = select i1 %is.empty, i64 0, i64 %end
  store i64 %new.oldest, ptr %oldest.at
  store i64 %new.end, ptr %end.at
  ret void

fail:
  call i32 (i32, ptr, ...) @dprintf(i32 2, ptr @message)
  call void @abort()
  unreachable
}
