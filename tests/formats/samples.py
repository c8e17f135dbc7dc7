"""A small file in each format, and what is in it."""

BRACKETS = "(S (NP (PRP$ Its) (NN café))\n   (, ,))\n\n( (X 8\u00a01/2))\n"
INEX = "7:10(20($) 30(20($)))\n8:11($)\n"
CONLLU = """\
# sent_id = s1
# genre = news
1-2\tCafé's\t_\t_\t_\t_\t_\t_\t_\t_
1\tCafé\tcafé\tNOUN\tNN\tNumber=Sing\t3\tnsubj\t_\t_
2\t's\tbe\tAUX\tVBZ\t_\t3\tcop\t_\t_
2.1\tnow\t_\t_\t_\t_\t_\t_\t_\t_
3\topen\topen\tADJ\tJJ\t_\t0\troot\t_\t_

# sent_id = s2
1\t_\t_\tSYM\t_\t_\t0\troot\t_\t_
"""
NEWICK = "[&R] ((Homo sapiens:0.5,'it''s (a), b':1e-1)90:2[&&NHX:S=apé:B=7],B'a:3);\n(A:1,A:2):4;\n"
NEXUS = """\
#NEXUS
BEGIN TAXA; TAXLABELS a b; END;
[begin trees; in a comment]
Begin Trees;
  Translate 1 Pan, 2 'Homo, sapiens', 3 Gorillé;
  tree * one [&lnP=-3] = [&U] ((1:1[&rate=0.5,hpd={1,2}],2:2)3:3,3:4);
  TREE 'tree two' = (1:5,2:6);
End;
"""
XML = """\
<?xml version="1.0" encoding="UTF-8"?>
<!-- a note -->
<s:shop xmlns:s="urn:shop" class="wide" size="3">
  <café size="1.5">text<?pi?></café>
  <shelf size="2"><item size="007"/></shelf>
</s:shop>
"""
GRAPHML = """\
<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="k" for="node" attr.name="kind" attr.type="string"><default>tea</default></key>
  <key id="m" for="node" attr.name="mass" attr.type="double"/>
  <key id="c" for="graph" attr.name="class" attr.type="string"/>
  <graph id="G" edgedefault="directed"><data key="c">big</data>
    <node id="a"><data key="k">café</data><data key="m">1e-5</data></node>
    <node id="b"><data key="m">2</data></node>
    <node id="c"><data key="m">3</data></node>
    <edge source="a" target="c"/><edge source="a" target="b"/><edge source="a" target="c"/>
    <edge source="b" target="b"/>
  </graph>
</graphml>
"""
GML = """\
Creator "someone"
graph [
  directed 1 name "G" class "big" # a note
  node [ id "a" kind "caf&#233;" mass 1e-5 ]
  node [ id "b" mass 2 kind "tea" ]
  node [ id "c" kind "tea" mass 3.0 ]
  edge [ source "a" target "c" ] edge [ source "a" target "b" ] edge [ source "a" target "c" ]
  edge [ source "b" target "b" ]
]
"""
GEXF = """\
<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">
  <graph defaultedgetype="directed" name="G">
    <attributes class="node">
      <attribute id="0" title="kind" type="string"><default>tea</default></attribute>
      <attribute id="1" title="mass" type="double"/>
    </attributes>
    <nodes>
      <node id="a" label="a"><attvalues><attvalue for="0" value="café"/><attvalue for="1" value="1"/></attvalues></node>
      <node id="b" label="b"><viz:size value="4"/><attvalues><attvalue for="1" value="2"/></attvalues></node>
      <node id="c" label="c"><attvalues><attvalue for="1" value="3"/></attvalues></node>
    </nodes>
    <edges>
      <edge source="a" target="c"/><edge source="a" target="b"/><edge source="a" target="c"/>
      <edge source="b" target="b"/>
    </edges>
  </graph>
</gexf>
"""
EDGES = "source,target,kind,weight\ncafé,b,road,1.5\nb,c,rail,2\n"
NODE_LINK = """\
{"directed": true, "graph": {"name": "G", "class": "big"},
 "nodes": [{"id": "a", "kind": "café", "mass": 1e-5}, {"id": "b", "mass": 2, "kind": "tea"},
           {"id": "c", "kind": "tea", "mass": 3}],
 "links": [{"source": "a", "target": "c"}, {"source": "a", "target": "b"}, {"source": "a", "target": "c"},
           {"source": "b", "target": "b"}]}
"""
JSON_LINES = """\
{"id": "t1", "label": "S", "class": "x", "children": [{"label": "é", "children": []}, null, "B"]}
{"id": "t2", "class": "y", "tree": {"label": "T"}}
"""
CSV = """\
graph,id,parent,kind,mass,class
g1,r,,café,1200.5,big
g2,r,,cup,3,small
g1,b,r,"tea; hot, black",2.25,
g1,a,r,,-0.5,
"""
TU = {
    "DS_A.txt": "1, 2\n2, 1\n2, 3\n3, 2\n",
    "DS_graph_indicator.txt": "1\n1\n1\n2\n",
    "DS_graph_labels.txt": "1\n-1\n",
    "DS_node_labels.txt": "0, 5\n1, 5\n0, 6\n2, 6\n",
    "DS_node_attributes.txt": "0.5, 1\n1.5, 2\n2.5, 3\n3.5, 4\n",
}
SAMPLES = {
    "a.ptb": BRACKETS,
    "a.tree": INEX,
    "a.conllu": CONLLU,
    "a.nwk": NEWICK,
    "a.nex": NEXUS,
    "a.xml": XML,
    "a.graphml": GRAPHML,
    "a.gml": GML,
    "a.json": NODE_LINK,
    "a.jsonl": JSON_LINES,
    "a.csv": CSV,
    "a.gexf": GEXF,
    "edges.csv": EDGES,
}


def links(graphs):
    """The rows of each vertex's children, in order."""
    return [graphs.edges.child[graphs.edges.parent == v].tolist() for v in range(graphs.n_vertices)]


def symbols(graphs):
    return ["/".join(row) for row in graphs.categories]
