package doctor_test

import (
	"fmt"

	"github.com/bobbin/bobbin/doctor"
)

func ExampleText() {
	fmt.Print(doctor.Text("job.log", `Permission denied: user=tomcat, access=WRITE, inode="/user"`))
	// Output:
	// error [staging-denied] tomcat has no home folder on HDFS, and may not make one.
	//   job.log:1: Permission denied: user=tomcat, access=WRITE, inode="/user"
	//   cure: As the HDFS superuser, make it.
	//     bobbin fs -mkdir -p /user/tomcat
	//     bobbin fs -chown tomcat /user/tomcat
}
