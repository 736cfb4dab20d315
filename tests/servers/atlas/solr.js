// A SolrCloud of one node on loopback, with the collections that Atlas expects. Java 8 runs this
// as it is. Its arguments are Solr's home, Atlas's config set, and a port for ZooKeeper.
var home = arguments[0], configSet = arguments[1], port = Number(arguments[2]);
var zookeeper = org.apache.zookeeper.server, solrj = org.apache.solr.client.solrj;

var state = new java.io.File(home, "zookeeper");
zookeeper.ServerCnxnFactory.createFactory(new java.net.InetSocketAddress("127.0.0.1", port), 60)
  .startup(new zookeeper.ZooKeeperServer(state, state, 3000));
java.lang.System.setProperty("zkHost", "127.0.0.1:" + port);

var node = new solrj.embedded.JettySolrRunner(home, "/solr", 0); // it binds to loopback only
node.start();
node.getCoreContainer().getZkController().getZkStateReader().getConfigManager()
  .uploadConfigDir(java.nio.file.Paths.get(configSet), "atlas");

var client = node.newClient();
["vertex_index", "edge_index", "fulltext_index"].forEach(function (collection) {
  solrj.request.CollectionAdminRequest.createCollection(collection, "atlas", 1, 1).process(client);
});
new java.io.File(home, "ready").createNewFile();
java.lang.Thread.currentThread().join();
