"""The BASIC sources that come with tenliner."""
