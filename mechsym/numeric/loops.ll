; The loops around traced functions, which have no branches of their own. See assembly.py for their form.

; Call a function on up to %count rows, until it returns true. Strides are in bytes. Returns the number of calls.
define i64 @repeat(ptr %function, ptr %source, i64 %source.stride, ptr %target, i64 %target.stride,
                   ptr %constants, i64 %constants.stride, i64 %count) nounwind {
entry:
  br label %test
test:
  %row = phi i64 [0, %entry], [%next, %call]
  %stopped = phi i1 [false, %entry], [%stop, %call]
  %exhausted = icmp sge i64 %row, %count
  %over = or i1 %stopped, %exhausted
  br i1 %over, label %exit, label %call
call:
  %source.offset = mul i64 %row, %source.stride
  %source.row = getelementptr i8, ptr %source, i64 %source.offset
  %target.offset = mul i64 %row, %target.stride
  %target.row = getelementptr i8, ptr %target, i64 %target.offset
  %constants.offset = mul i64 %row, %constants.stride
  %constants.row = getelementptr i8, ptr %constants, i64 %constants.offset
  %stop = call zeroext i1 %function(ptr %source.row, ptr %target.row, ptr %constants.row)
  %next = add i64 %row, 1
  br label %test
exit:
  ret i64 %row
}

; Copy the first %count slots of one lane to another. In both places the slots are %lanes doubles apart.
define internal void @copy.lane(ptr %from, ptr %to, i64 %count, i64 %lanes) nounwind {
entry:
  %end = mul i64 %count, %lanes
  br label %copy
copy:
  %offset = phi i64 [0, %entry], [%next, %copy]
  %source = getelementptr double, ptr %from, i64 %offset
  %target = getelementptr double, ptr %to, i64 %offset
  %value = load double, ptr %source
  store double %value, ptr %target
  %next = add i64 %offset, %lanes
  %more = icmp slt i64 %next, %end
  br i1 %more, label %copy, label %exit
exit:
  ret void
}

; Step a table of runs, giving each lane a new run as soon as its own has ended (status, slot 0, above zero).
; %work is one block: %record slots of record, then the constants, %slots in all. %table is a row of such blocks.
; The first %results slots of a run that has ended are copied back to the table.
; %places holds the offset in %table of each run, in doubles; %owners holds that of the run in each lane.
; %counts holds the number of runs started and the number ended. Returns after %calls calls, or when all have ended.
define i64 @refill(ptr %function, ptr %work, ptr %table, ptr %places, ptr %owners, ptr %counts,
                   i64 %runs, i64 %results, i64 %record, i64 %slots, i64 %lanes, i64 %calls) nounwind {
entry:
  %record.size = mul i64 %record, %lanes
  %constants = getelementptr double, ptr %work, i64 %record.size
  %ended.at = getelementptr i64, ptr %counts, i64 1
  br label %test
test:
  %call = phi i64 [0, %entry], [%next.call, %attempt], [%next.call, %next.lane]
  %ended = load i64, ptr %ended.at
  %unfinished = icmp slt i64 %ended, %runs
  %in.time = icmp slt i64 %call, %calls
  %go = and i1 %unfinished, %in.time
  br i1 %go, label %attempt, label %exit
attempt:
  %stop = call zeroext i1 %function(ptr %work, ptr %work, ptr %constants)
  %next.call = add i64 %call, 1
  br i1 %stop, label %look, label %test
look:
  %lane = phi i64 [0, %attempt], [%following, %next.lane]
  %here = getelementptr double, ptr %work, i64 %lane
  %status = load double, ptr %here
  %done = fcmp ogt double %status, 0.0
  br i1 %done, label %retire, label %next.lane
retire:
  %owner.at = getelementptr i64, ptr %owners, i64 %lane
  %owner = load i64, ptr %owner.at
  %home = getelementptr double, ptr %table, i64 %owner
  call void @copy.lane(ptr %here, ptr %home, i64 %results, i64 %lanes)
  store double -1.0, ptr %here
  %before = load i64, ptr %ended.at
  %after = add i64 %before, 1
  store i64 %after, ptr %ended.at
  %started = load i64, ptr %counts
  %waiting = icmp slt i64 %started, %runs
  br i1 %waiting, label %start, label %next.lane
start:
  %place.at = getelementptr i64, ptr %places, i64 %started
  %place = load i64, ptr %place.at
  store i64 %place, ptr %owner.at
  %fresh = getelementptr double, ptr %table, i64 %place
  call void @copy.lane(ptr %fresh, ptr %here, i64 %slots, i64 %lanes)
  %now.started = add i64 %started, 1
  store i64 %now.started, ptr %counts
  br label %next.lane
next.lane:
  %following = add i64 %lane, 1
  %more = icmp slt i64 %following, %lanes
  br i1 %more, label %look, label %test
exit:
  ret i64 %ended
}
