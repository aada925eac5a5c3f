package objects

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
)

// Bucket keeps objects under a prefix of an S3 bucket.
type Bucket struct {
	client *s3.Client
	// uploader has no limit on silence, as nothing is heard while a body is sent.
	uploader     *s3.Client
	name, prefix string
}

var _ Store = (*Bucket)(nil)

// Silence is how long a request waits to hear from S3 before it is tried again. Tests shorten it.
var Silence = 15 * time.Second

const (
	// slowestUpload, in bytes a second, bounds how long a Put may take.
	slowestUpload = 128 << 10
	// removeBatch is the most that S3 deletes in one request.
	removeBatch = 1000
)

// OpenBucket takes s3://bucket/prefix, and sends nothing yet. Credentials, region and endpoint come from where AWS's own tools find them.
func OpenBucket(ctx context.Context, location string) (*Bucket, error) {
	rest, ok := strings.CutPrefix(location, "s3://")
	name, prefix, _ := strings.Cut(rest, "/")
	if prefix = strings.Trim(prefix, "/"); !ok || name == "" || strings.ContainsAny(rest, "?#@") || prefix != "" && !fs.ValidPath(prefix) {
		return nil, fmt.Errorf("%q is no location such as s3://bucket/prefix", location)
	}
	settings, err := config.LoadDefaultConfig(ctx, config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, err
	}
	connect := func(silence time.Duration) *s3.Client {
		return s3.NewFromConfig(settings, func(o *s3.Options) {
			// Other makers' servers seldom have a host name for each bucket.
			o.UsePathStyle = o.BaseEndpoint != nil
			if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
				o.HTTPClient = client.WithReadTimeout(silence)
			}
		})
	}
	return &Bucket{connect(Silence), connect(0), name, strings.TrimPrefix(prefix+"/", "/")}, nil
}

// URL implements Store.
func (b *Bucket) URL(name string) string {
	return strings.TrimSuffix("s3://"+b.name+"/"+b.prefix+name, "/")
}

// Locate implements Store.
func (b *Bucket) Locate(name string) string { return b.URL(name) }

func (b *Bucket) key(name string) *string { return new(b.prefix + name) }

// failure names the object in an error.
func (b *Bucket) failure(name string, err error) error {
	if err == nil {
		return nil
	}
	if _, absent := errors.AsType[*types.NoSuchKey](err); absent {
		err = fs.ErrNotExist
	}
	return fmt.Errorf("%s: %w", b.URL(name), err)
}

// Put implements Store. It is one request, since the parts of an unfinished upload would escape erasure.
func (b *Bucket) Put(ctx context.Context, name string, body io.ReadSeeker) error {
	return b.put(ctx, name, body, &s3.PutObjectInput{})
}

func (b *Bucket) put(ctx context.Context, name string, body io.ReadSeeker, request *s3.PutObjectInput) error {
	size, err := body.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = body.Seek(0, io.SeekStart)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*Silence+time.Duration(size/slowestUpload)*time.Second)
	defer cancel()
	request.Bucket, request.Key, request.Body = &b.name, b.key(name), body
	_, err = b.uploader.PutObject(ctx, request)
	return b.failure(name, err)
}

// Update replaces a small object with what change makes of it, and fails if another writer comes between.
// change gets nil if there is no such object.
func (b *Bucket) Update(ctx context.Context, name string, change func(old []byte) ([]byte, error)) error {
	var old []byte
	condition := &s3.PutObjectInput{IfNoneMatch: new("*")}
	found, err := b.get(ctx, name, nil)
	if err == nil {
		condition = &s3.PutObjectInput{IfMatch: found.ETag}
		old, err = io.ReadAll(found.Body)
		err = errors.Join(err, found.Body.Close())
	}
	if err = unlessAbsent(err); err != nil {
		return err
	}
	data, err := change(old)
	if err != nil {
		return err
	}
	return b.put(ctx, name, bytes.NewReader(data), condition)
}

func (b *Bucket) get(ctx context.Context, name string, span *string) (*s3.GetObjectOutput, error) {
	found, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(name), Range: span})
	return found, b.failure(name, err)
}

// Open implements Store.
func (b *Bucket) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	found, err := b.get(ctx, name, nil)
	if err != nil {
		return nil, err
	}
	return found.Body, nil
}

// ReadRange returns size bytes from an offset, or fewer if the object ends first.
func (b *Bucket) ReadRange(ctx context.Context, name string, offset, size int64) ([]byte, error) {
	found, err := b.get(ctx, name, new(fmt.Sprintf("bytes=%d-%d", offset, offset+size-1)))
	if errorCode(err) == "InvalidRange" {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(found.Body, size))
	return data.Bytes(), b.failure(name, errors.Join(err, found.Body.Close()))
}

func errorCode(err error) string {
	if failure, ok := errors.AsType[smithy.APIError](err); ok {
		return failure.ErrorCode()
	}
	return ""
}

// List implements Store.
func (b *Bucket) List(ctx context.Context, prefix string) (found []Object, _ error) {
	for pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: b.key(prefix)}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, b.failure(prefix, err)
		}
		for _, o := range page.Contents {
			if name := strings.TrimPrefix(*o.Key, b.prefix); !strings.HasSuffix(name, "/") {
				found = append(found, Object{name, aws.ToInt64(o.Size), aws.ToTime(o.LastModified)})
			}
		}
	}
	slices.SortFunc(found, func(a, b Object) int { return cmp.Compare(a.Name, b.Name) })
	return found, nil
}

// Remove implements Store.
func (b *Bucket) Remove(ctx context.Context, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	targets, err := b.versions(ctx, names)
	if err != nil {
		return b.failure(names[0], err)
	}
	for batch := range slices.Chunk(targets, removeBatch) {
		result, err := b.client.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: &b.name, Delete: &types.Delete{Objects: batch, Quiet: new(true)}})
		if err != nil {
			return b.failure(names[0], err)
		}
		for _, refusal := range result.Errors {
			return fmt.Errorf("s3://%s/%s could not be deleted: %s", b.name, aws.ToString(refusal.Key), aws.ToString(refusal.Message))
		}
	}
	return nil
}

// versions returns what to delete. In a versioned bucket, deleting by name would only hide an object.
// It asks each time, as versioning can be turned on at any moment.
func (b *Bucket) versions(ctx context.Context, names []string) (targets []types.ObjectIdentifier, _ error) {
	versioning, err := b.client.GetBucketVersioning(ctx, &s3.GetBucketVersioningInput{Bucket: &b.name})
	if err != nil && errorCode(err) != "NotImplemented" {
		return nil, err
	}
	for _, name := range names {
		key := b.key(name)
		if err != nil || versioning.Status == "" {
			targets = append(targets, types.ObjectIdentifier{Key: key})
			continue
		}
		// Markers go last: an object must not be hidden while a version of it is left.
		var markers []types.ObjectIdentifier
		for pages := s3.NewListObjectVersionsPaginator(b.client, &s3.ListObjectVersionsInput{Bucket: &b.name, Prefix: key}); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return nil, err
			}
			for _, v := range page.Versions {
				if *v.Key == *key {
					targets = append(targets, types.ObjectIdentifier{Key: key, VersionId: v.VersionId})
				}
			}
			for _, m := range page.DeleteMarkers {
				if *m.Key == *key {
					markers = append(markers, types.ObjectIdentifier{Key: key, VersionId: m.VersionId})
				}
			}
		}
		targets = append(targets, markers...)
	}
	return targets, nil
}
