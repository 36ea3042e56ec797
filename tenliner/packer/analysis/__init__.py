"""What is known of the code as a whole. Ask for it as in `code.ask(Flow)`."""

from tenliner.packer.analysis.bulky_strings import with_bulky_strings
from tenliner.packer.analysis.calls import function_calls
from tenliner.packer.analysis.conditions import boolean, never_negative, opposite, truth
from tenliner.packer.analysis.effects import Effects
from tenliner.packer.analysis.flow import Bits, Flow, skips
from tenliner.packer.analysis.heat import heats
from tenliner.packer.analysis.live_ranges import split_variables
from tenliner.packer.analysis.origins import Origins
from tenliner.packer.analysis.ranges import Ranges
from tenliner.packer.analysis.routines import closed_routine
from tenliner.packer.analysis.self_reference import self_references
from tenliner.packer.analysis.string_contents import StringContents
from tenliner.packer.analysis.traffic import Traffic
from tenliner.packer.analysis.val_names import can_be_typed, keep_names
