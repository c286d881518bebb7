"""Which column plays which role: the one that clearly fits, or a message that names them."""

import pytest

import oddgraph as og
from logs import read

AT, LATER = "2024-03-14T09:05:00", "2024-03-15T17:30:00"
EVENTS = [("10.0.0.1", "10.0.0.2", AT), ("10.0.0.3", "10.0.0.1", LATER)]


def table(header, *more, mark=","):
    rows = ([*event, *(column[row] for column in more)] for row, event in enumerate(EVENTS))
    return header + "\n" + "".join(mark.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    "header",
    [
        "id.orig_h,id.resp_h,ts",
        "src_ip,dest_ip,timestamp",
        "srcaddr,dstaddr,start",
        "SrcAddr,DstAddr,StartTime",
        "src,dest,_time",
        "source.ip,destination.ip,@timestamp",
        "SourceIP,DestinationIP,TimeGenerated [UTC]",
        "SrcIpAddr,DstIpAddr,TimeGenerated",
        "ip.src,ip.dst,frame.time_epoch",
        "From,To,DateTime (UTC)",
        "SenderAddress,RecipientAddress,Received",
        "From Email Address,To Email Address,Date",
        "_source.source.ip,_source.destination.ip,_source.@timestamp",
    ],
)
def test_the_names_that_tools_give(write, header):
    assert read(write("log.csv", table(header))) == EVENTS


@pytest.mark.parametrize(
    ("header", "more"),
    [
        ("src_ip,dst_ip,time,source", [["web", "app"]]),
        ("payer,payee,time,target", [["ACCEPT", "DROP"]]),
        ("src,dest,time,src_ip,dest_ip", list(zip(*EVENTS, strict=True))[:2]),
        ("sender,recipient,time,sender_id,recipient_id", [[1, 3], [2, 1]]),
        ("src,dst,time,from,to", [["a", "b"], ["-", ""]]),
        ("SenderAddress,RecipientAddress,Received,FromIP,ToIP", [["a", "b"], ["c", "d"]]),
        ("Sender,Recipients,Timestamp,ClientIp,ServerIp,Source", ["ab", "cd", "ef"]),
        ("from,to,timestamp,time", [[30, 45]]),
        ("from,to,ts,date", [[AT[:10], LATER[:10]]]),
        ("from,to,created_at,date", [[AT[:10], LATER[:10]]]),
        ("from,to,time,date", [[AT[:10], LATER[:10]]]),
        ("from,to,DateTime (UTC),UnixTimestamp", [[1710407100, 1710523800]]),
        ("from,to,time,created_at", [["2020-01-01 10:00", "2021-01-01 10:00"]]),
        ("from,to,time,size,size", [[1, 2], [3, 4]]),
    ],
)
def test_the_column_that_clearly_fits_is_taken(write, header, more):
    assert read(write("log.csv", table(header, *more))) == EVENTS


@pytest.mark.parametrize(
    ("header", "more", "named"),
    [
        ("src_ip,dst_ip,time,source,target", ["ab", "cd"], "'source' and 'target', or 'src_ip'"),
        ("from,to,time,from", ["ab"], r"'from \(column 1\)' and 'to', or 'from \(column 4\)'"),
        ("from,to,time,timestamp", [[LATER, AT]], "'time' or 'timestamp'"),
        ("from,to,time,weight,amount", [[1, 2], [5, 6]], "'weight' or 'amount'"),
        ("user,dest,_time,source,sourcetype", ["ab", "cd"], "found no source column"),
    ],
)
def test_rivals_are_named(write, header, more, named):
    with pytest.raises(og.InputError, match=named):
        og.read_series(write("log.csv", table(header, *more)), window="1d")


def test_the_summary_gives_every_role_and_what_went_unused(write):
    said = "source is 'from', target is 'to', time is 'time'; not used: 'memo'"
    assert said in og.read_series(write("log.csv", table("from,to,time,memo", "ab"))).summary()
    frame = {"from": [1], "to": [2], "time": [3], "memo": [4]}
    assert said in og.GraphSeries(frame).summary()


def test_a_repeated_name_is_chosen_by_position(write):
    path = write("log.csv", table("Account,Account,time"))
    assert read(path, source="1", target="2") == EVENTS
    with pytest.raises(og.InputError, match=r"choose among 'Account \(column 1\)'"):
        read(path, source="Account", target="2")


def test_fields_lines_name_the_columns(write):
    zeek = "#separator \\x09\n#fields\tid.orig_h\tid.resp_h\tts\tagent\n#types\taddr"
    body = table(zeek, ['"Mozilla', 'curl"'], mark="\t") + "#close\t2024-03-16\n"
    assert read(write("conn.log", body * 2)) == EVENTS * 2
    w3c = table("#Version: 1.5\n#Fields: src-ip dst-ip date time\n", mark=" ").replace("4T", "4 ")
    assert read(write("firewall.log", w3c.replace("5T", "5 "))) == EVENTS
    with pytest.raises(og.InputError, match="row 8: this is a second header"):
        read(write("joined.log", body + body.replace("orig_h\tid.resp", "resp_h\tid.orig")))


def test_a_wide_file_without_a_header_is_not_guessed(write):
    path = write("flows.log", "".join(f"2 eni-1 {a} {b} 443 {time}\n" for a, b, time in EVENTS))
    with pytest.raises(og.InputError, match="6 columns and no header"):
        read(path)
    assert read(path, source="3", target="4", time="6") == EVENTS


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("0,1,1\n1,0,0\n1,0,0\n", "adjacency matrix"),
        ("0 2.5 1 0\n2.5 0 0 3\n1 0 0 0\n0 3 0 0\n", "adjacency matrix"),
        (",a,b,c\na,0,1,1\nb,1,0,0\nc,1,0,0\n", "adjacency matrix"),
        (",0,1,2\n0,0,1,1\n1,1,0,0\n2,1,0,0\n", "adjacency matrix"),
        ("a b c\na 0 1 1\nb 1 0 0\nc 1 0 0\n", "adjacency matrix"),
        ("1 2 3 4\n2 3\n3 4\n4 1\n", "adjacency list"),
        ("n1,n2,n3\nn2,n3,\nn3,n4,n1\nn4,n1,\n", "adjacency list"),
        ("from,to\na,b\nto,from\nc,d\n", "row 3: this is a second header"),
    ],
)
def test_what_is_no_edge_list_is_named(write, content, named):
    with pytest.raises(og.InputError, match=named):
        og.read_graph(write("edges.txt", content))


def test_networkx_edge_lists_keep_their_weights(write):
    lines = (
        "# by networkx\na b {'weight': 2.5, 'kind': 'x y'}\nb c {}\nc d {'weight': np.int64(4)}\n"
    )
    assert read(write("g.edgelist", lines)) == [("a", "b", 2.5), ("b", "c", 1), ("c", "d", 4)]


@pytest.mark.parametrize("last", ['Re: "Hi"', 'bye"'])
def test_stray_quotes_swallow_no_rows(write, last):
    path = write("mail.tsv", f'from\tto\tsubject\na\tb\t"Hello\nc\td\tlunch\ne\tf\t{last}\n')
    with pytest.raises(og.InputError, match=r"row 2: .*quotes=False"):
        read(path)
    assert read(path, quotes=False) == [("a", "b"), ("c", "d"), ("e", "f")]


def test_prose_in_quotes_is_one_cell(write):
    path = write("mail.csv", 'from,to,body\na,b,"Dear Bo\nyes, no, maybe"\n')
    assert read(path) == [("a", "b")]
    assert read(write("odd.csv", 'from,to,body\na,b,"x\nc,d,y"\n'), quotes=True) == [("a", "b")]


def test_leading_unix_times_are_no_ids(write):
    path = write("packets.tsv", "1710406800.1\ta\tb\n1710406801.1\tb\tc\n")
    assert og.read_graph(path).nodes.tolist() == ["a", "b", "c"]
