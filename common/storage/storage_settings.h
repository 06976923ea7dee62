// The settings of S3 and HDFS, under the names that Spark gives Hadoop's.
#pragma once

#include <string_view>

#include "common/settings.h"

namespace minispark::settings {

inline constexpr std::string_view kHadoopPrefix = "spark.hadoop.";
// Before the name of something in the driver's environment, which executors get as a setting. One
// of its words has logs hide the value.
inline constexpr std::string_view kInheritedPrefix = "minispark.inherited.credentials.";

inline constexpr Setting kS3Endpoint{
    "spark.hadoop.fs.s3a.endpoint", kText, "",
    "The S3 server, as `HOST[:PORT]` or a URL. By default `AWS_ENDPOINT_URL_S3`, else "
    "`AWS_ENDPOINT_URL`, else Amazon's. With `bucket.NAME.` after `fs.s3a.`, this and the next "
    "settings apply to one bucket."};
inline constexpr Setting kS3Region{
    "spark.hadoop.fs.s3a.endpoint.region", kText, "",
    "The region to try first. By default `AWS_REGION`, else `us-east-1`."};
inline constexpr Setting kS3AccessKey{"spark.hadoop.fs.s3a.access.key", kText, "",
                                      "The key's id. By default that of AWS's credential chain."};
inline constexpr Setting kS3SecretKey{"spark.hadoop.fs.s3a.secret.key", kText, "",
                                      "The secret of that key."};
inline constexpr Setting kS3SessionToken{"spark.hadoop.fs.s3a.session.token", kText, "",
                                         "The token of a temporary key."};
inline constexpr Setting kS3Provider{
    "spark.hadoop.fs.s3a.aws.credentials.provider", kText, "",
    "Hadoop's `AnonymousAWSCredentialsProvider` sends no credentials. The classes of the standard "
    "chain all stand for the whole chain, and others are refused."};
inline constexpr Setting kS3PathStyle{
    "spark.hadoop.fs.s3a.path.style.access", kBool, "",
    "Whether URLs have the bucket in their path, not their host. By default they do if an endpoint "
    "is set."};
inline constexpr Setting kS3Tls{"spark.hadoop.fs.s3a.connection.ssl.enabled", kBool, "true",
                                "Whether an endpoint without a scheme is reached over TLS."};
inline constexpr Setting kS3Retries{"spark.hadoop.fs.s3a.retry.limit", kCount, "7",
                                    "How often a request is sent again after a passing failure.",
                                    0};
inline constexpr Setting kS3Timeout{"spark.hadoop.fs.s3a.connection.timeout", kText, "60s",
                                    "How long a request may stand still. A plain number is "
                                    "milliseconds."};
inline constexpr Setting kS3PartSize{
    "spark.hadoop.fs.s3a.multipart.size", kBytes, "8m",
    "The size of an upload's parts. It doubles after every thousand.", 5 << 20};
inline constexpr Setting kDefaultFileSystem{
    "spark.hadoop.fs.defaultFS", kText, "",
    "What `hdfs:///PATH` stands for. By default that of `core-site.xml` in `HADOOP_CONF_DIR`."};
inline constexpr Setting kHdfsProperty{
    "spark.hadoop.dfs.*", kText, "",
    "A property in place of the one in `hdfs-site.xml`, such as `dfs.namenode.http-address`."};

inline constexpr std::array kAllOfS3 = {
    &kS3Endpoint,  &kS3Region, &kS3AccessKey, &kS3SecretKey, &kS3SessionToken, &kS3Provider,
    &kS3PathStyle, &kS3Tls,    &kS3Retries,   &kS3Timeout,   &kS3PartSize};
inline constexpr std::array kAllOfHdfs = {&kDefaultFileSystem, &kHdfsProperty};

}  // namespace minispark::settings
