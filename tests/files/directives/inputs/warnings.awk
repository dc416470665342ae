# Prints each warning in one line, as `LINE: MESSAGE | REMEDY`. Fails if one has no line or no remedy.
function flush() {
    if (message == "") return
    print line ": " message " | " remedy
    if (line == "" || remedy == "") is_wrong = 1
    message = line = remedy = ""
}
/^warning: / { flush(); message = substr($0, 10) }
/^ *--> / && message != "" && line == "" { split($2, place, ":"); line = place[2] }
/^ *= help: / { remedy = substr($0, index($0, "help: ") + 6) }
END { flush(); exit is_wrong }
