# Runs a Vitis HLS script with stand-ins for Vitis's commands, each of which only writes down how it was called.
#
# A record has the file, the line, the working folder and the words of one command. It ends when the first component has
# been described in full.

namespace eval ::rhls {
    variable records [open $::env(RHLS_TCL_RECORDS) w]
    variable is_open 0
    variable is_synthesized 0
    fconfigure $records -encoding utf-8 -translation lf

    proc place {} {
        for {set level [info frame]} {$level > 0} {incr level -1} {
            set frame [info frame $level]
            if {[dict exists $frame file] && [dict get $frame file] ne $::rhls::own_file} {
                return [list [dict get $frame file] [dict get $frame line]]
            }
        }
        return [list $::rhls::script 1]
    }

    proc record {args} {
        # Later settings are for another synthesis.
        set is_of_test [expr {[lindex $args 0] in {source csim_design cosim_design} || "-tb" in $args}]
        if {$::rhls::is_synthesized && !$is_of_test} return
        puts -nonewline $::rhls::records "[join [concat [place] [list [pwd]] $args] \x1f]\x1e"
    }

    proc finish {args} {
        close $::rhls::records
        ::rhls::exit 0
    }

    proc open_component {args} {
        if {$::rhls::is_synthesized} finish
    }

    # A word that is no file's name is a list of names and patterns.
    proc add_files {args} {
        set words {}
        set previous {}
        foreach word $args {
            if {[string match -* $word] || $previous in {-cflags -csimflags} || [file exists $word]} {
                lappend words $word
            } else {
                foreach name $word {
                    set matches [lsort [glob -nocomplain -- $name]]
                    lappend words {*}[expr {[llength $matches] ? $matches : [list $name]}]
                }
            }
            set previous $word
        }
        record add_files {*}$words
    }
}

set ::rhls::own_file [file normalize [info script]]
set ::rhls::script [file normalize [lindex $argv 0]]
set argv [list -f $::rhls::script]
set argc 2

rename exit ::rhls::exit
rename unknown ::rhls::unknown
trace add execution source enter {apply {{command step} {::rhls::record source [lindex $command end]}}}

foreach command {open_project open_component open_solution close_project close_solution close_component} {
    interp alias {} $command {} ::rhls::open_component
}
foreach command {export_design quit} {
    interp alias {} $command {} ::rhls::finish
}
interp alias {} add_files {} ::rhls::add_files

proc exit {{status 0}} {
    if {$status != 0 && !$::rhls::is_synthesized} {
        ::rhls::exit $status
    }
    ::rhls::finish
}

proc csynth_design {args} {
    set ::rhls::is_synthesized 1
}

proc cosim_design {args} {
    ::rhls::record cosim_design {*}$args
    ::rhls::finish
}

proc unknown {command args} {
    if {![regexp {^(set_|config_|create_clock$|csim_design$|apply_ini$)} $command]} {
        tailcall ::rhls::unknown $command {*}$args
    }
    ::rhls::record $command {*}$args
}

# After synthesis, a script may look for what Vitis would have written.
if {[catch {source -encoding utf-8 $::rhls::script} message] && !$::rhls::is_synthesized} {
    puts stderr [regsub {\s+invoked from within\s+"source -encoding [^\n]*$} $::errorInfo {}]
    ::rhls::exit 1
}
::rhls::finish
