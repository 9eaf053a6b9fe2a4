# Indexes a log by the pairs of words in its notes.
my (%lines_by_pair, %bytes_by_path);
while (my $line = <>) {
    my %request = $line =~ /"(\w+)":"?([^",}]*)/g;
    $bytes_by_path{$request{path}} += $request{bytes};
    my @words = split ' ', $request{note};
    $lines_by_pair{"$words[$_ - 1] $words[$_]"} .= " $." for 1 .. $#words;
}
print "$_:$lines_by_pair{$_}\n" for sort keys %lines_by_pair;
print "$_ $bytes_by_path{$_}\n" for sort keys %bytes_by_path;
